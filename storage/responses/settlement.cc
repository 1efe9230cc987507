#include "storage/responses/settlement.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "storage/courses/course_row.h"
#include "storage/imports/imports.h"
#include "storage/postgres/locks.h"
#include "storage/responses/further_attempts.h"
#include "storage/responses/known_responses.h"
#include "storage/responses/response_versions.h"
#include "validation/answer_identity.h"

namespace cogd::storage {
namespace {

std::vector<std::string_view> EventIdsAt(Batch batch, const std::vector<int>& places) {
  return ColumnOf(places, [&](int place) -> std::string_view { return batch[place].event_id; });
}

// Compares some responses of a batch with what is stored, and then writes the result.
class Comparison {
 public:
  Comparison(Transaction& transaction, const Course& course, Batch batch,
             const std::vector<int>& places, const std::vector<int>& possibly_stored,
             std::vector<EventOutcome>& outcomes)
      : transaction_(&transaction), course_key_(course.key), batch_(batch) {
    for (const ResponseRow& row :
         FindByEventId(transaction, course.key, EventIdsAt(batch, possibly_stored)))
      Add(row);
    std::vector<int> unknown = possibly_stored;
    std::erase_if(unknown, [&](int place) { return by_id_.contains(batch[place].event_id); });
    for (const ResponseRow& row : FindByTime(transaction, course.key, batch, unknown)) {
      const ResponseEvent& event = row.event();
      by_moment_.try_emplace(
          {IsDerivedId(event.event_id), event.student_id, event.response.exercise,
           int64_t{event.response.time.unix_micros}, row.arrival},
          &Add(row));
    }
    absl::flat_hash_set<int> erased;
    if (course.erasure_count > 0) {
      for (const int place : FindErased(transaction, course.key, batch, unknown))
        erased.insert(place);
    }
    absl::flat_hash_set<std::string_view> new_ids;
    for (const int place : places) {
      const ResponseEvent& sent = batch[place];
      if (new_ids.contains(sent.event_id)) {
        repeats_of_new_.push_back(place);
      } else if (RowChange* row = FindRow(sent)) {
        outcomes[place] = Repeat(place, *row);
      } else if (erased.contains(place)) {
        outcomes[place] = EventOutcome::kDuplicateOfErased;
      } else {
        outcomes[place] = EventOutcome::kAccepted;
        new_places_.push_back(place);
        NotePossibleRegrades(sent);
        if (!sent.event_id.empty()) new_ids.insert(sent.event_id);
      }
    }
  }

  bool TouchesStoredRows() const {
    return !sendings_.empty() || std::ranges::any_of(rows_, [](const auto& each) {
      return each.second.before != each.second.after;
    });
  }

  // They can be compared once the first of each is stored.
  const std::vector<int>& repeats_of_new() const { return repeats_of_new_; }

  // Inserts before it updates, since an insertion elsewhere may wait for an update.
  absl::Status Write(int64_t stamp, Change& change) const {
    ABSL_RETURN_IF_ERROR(CopyResponses(*transaction_, course_key_, stamp, batch_, new_places_));
    change.changed_responses += std::ssize(new_places_);
    change.to_response_count += std::ssize(new_places_);
    ABSL_RETURN_IF_ERROR(WriteRows(*transaction_, course_key_, stamp,
                                   ColumnOf(rows_, [](const auto& each) { return each.second; }),
                                   change));
    WriteVersions(*transaction_, course_key_, stamp, sendings_);
    if (repeated_arrivals_.empty() && possible_regrades_.empty()) return absl::OkStatus();
    Run(*transaction_, R"sql(
        INSERT INTO import_repeats (course_key, import_id, stamp, has_undated, arrivals,
                                    possible_regrades)
        SELECT $1, $2, $3, $4, coalesce(range_agg(int8range(arrival, arrival + 1)), '{}'), $6
        FROM unnest($5::bigint[]) AS arrival)sql",
        course_key_, batch_.front().import_id, stamp, repeats_undated_, repeated_arrivals_,
        std::vector(possible_regrades_.begin(), possible_regrades_.end()));
    return absl::OkStatus();
  }

 private:
  // Whether a row's id is derived, and its student, exercise, time and arrival.
  using Moment = std::tuple<bool, std::string, std::string, int64_t, int64_t>;
  using ByMoment = std::map<Moment, RowChange*>;

  // The rows of the student and the exercise of `sent`.
  std::ranges::subrange<ByMoment::iterator> RowsIn(Period period, bool are_derived,
                                                   const ResponseEvent& sent) {
    const auto from = [&](int64_t time) {
      return by_moment_.lower_bound(
          {are_derived, sent.student_id, sent.response.exercise, time, 0});
    };
    return {from(period.first), from(period.second)};
  }

  RowChange& Add(const ResponseRow& found) {
    RowChange& row = rows_.try_emplace(found.arrival, found, found).first->second;
    for (const std::string& id : {found.event().event_id, found.alias_id}) {
      if (!id.empty()) by_id_[id] = &row;
    }
    return row;
  }

  RowChange* FindRow(const ResponseEvent& sent) {
    if (const auto found = by_id_.find(sent.event_id); found != by_id_.end()) return found->second;
    if (by_moment_.empty()) return nullptr;
    // The same answer may be stored under the other kind of id. A correction hides its score.
    for (const bool needs_same_score : {true, false}) {
      for (const Period& period : PeriodsOfCopies(sent)) {
        const auto rows = RowsIn(period, !IsDerivedId(sent.event_id), sent);
        const auto copy = std::ranges::find_if(rows, [&](const auto& each) {
          const StoredEvent& stored = each.second->after.stored;
          if (!needs_same_score) return stored.is_voided || stored.event.revision != sent.revision;
          return !stored.is_voided && stored.event.response.Fraction() == sent.response.Fraction();
        });
        if (copy == rows.end()) continue;
        RowChange* row = by_id_[sent.event_id] = copy->second;
        row->after.alias_id = sent.event_id;
        by_moment_.erase(copy);
        return row;
      }
    }
    return nullptr;
  }

  // A new response of an import may be a regrade of one that another import has at its moment.
  void NotePossibleRegrades(const ResponseEvent& sent) {
    if (by_moment_.empty() || !sent.import_id || !IsDerivedId(sent.event_id) ||
        MayBeUndated(sent)) {
      return;
    }
    const int64_t time = sent.response.time.unix_micros;
    for (const auto& [moment, row] : RowsIn({time, time + 1}, /*are_derived=*/true, sent)) {
      const std::optional<int> import_id = row->before.event().import_id;
      if (import_id && import_id != sent.import_id) possible_regrades_.insert(row->before.arrival);
    }
  }

  EventOutcome Repeat(int place, RowChange& row) {
    ResponseEvent sent = batch_[place];
    ResponseEvent& kept = row.after.stored.event;
    // A platform's events and its exports may round times and scale scores in different ways.
    if (sent.event_id == row.after.alias_id) {
      sent.response.time = {};
      if (sent.revision == kept.revision && sent.response.Fraction() == kept.response.Fraction()) {
        sent.response.score = kept.response.score;
        sent.response.max_score = kept.response.max_score;
      }
    }
    const EventOutcome outcome = ApplyRepeat(sent, row.after.stored);
    if (outcome == EventOutcome::kConflicting) return outcome;
    if (!sent.import_id) {
      kept.import_id.reset();
    } else if (kept.import_id && kept.import_id != sent.import_id) {
      repeated_arrivals_.push_back(row.before.arrival);
      repeats_undated_ |= sent.revision == 0 && MayBeUndated(sent);
    }
    if (kept.revision > 0 || row.IsCorrection() || row.before.stamp > row.before.arrival) {
      sendings_.push_back({&row.before, {std::move(sent), row.after.stored.is_voided}});
    }
    return outcome;
  }

  Transaction* transaction_;
  int64_t course_key_;
  Batch batch_;
  std::map<int64_t, RowChange> rows_;  // By arrival.
  absl::flat_hash_map<std::string, RowChange*> by_id_;
  ByMoment by_moment_;  // Those that have no alias.
  std::vector<int> new_places_;
  std::vector<int> repeats_of_new_;
  std::vector<Sending> sendings_;
  std::vector<int64_t> repeated_arrivals_;  // Of other imports' rows.
  bool repeats_undated_ = false;
  std::set<int64_t> possible_regrades_;
};

// One try at Settle. Each try that ends with ABORTED makes the next more careful.
class Settlement {
 public:
  Settlement(std::string_view course_id, Batch batch, const Receipt& so_far)
      : course_id_(course_id), batch_(batch), so_far_(&so_far) {
    for (int place = 0; place < std::ssize(batch); ++place) {
      if (so_far.outcomes[place] == EventOutcome::kConflicting) places_.push_back(place);
    }
    if (!batch.empty()) import_id_ = batch.front().import_id;
    locks_stored_rows_ = import_id_.has_value();
    looks_up_all_ = places_.size() < kMinRowsToCopy;
  }

  absl::StatusOr<Receipt> Try(Transaction& transaction) {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id_));
    if (locks_stored_rows_) LockShared(transaction, course.key, CourseLock::kStoredRows);
    Batch batch = batch_;
    std::vector<ResponseEvent> renamed;
    if (import_id_) {
      ABSL_ASSIGN_OR_RETURN(const Overlap overlap,
                            ContinueImport(transaction, course, *import_id_));
      if (overlap == Overlap::kAttempts) {
        batch = renamed = AsFurtherAttempts(transaction, course.key, batch_);
      }
    }
    Receipt receipt = *so_far_;
    const Comparison first(transaction, course, batch, places_,
                           std::exchange(looks_up_all_, true)
                               ? places_
                               : FindPossiblyStored(transaction, course.key, batch, places_),
                           receipt.outcomes);
    if (first.TouchesStoredRows() && !std::exchange(locks_stored_rows_, true)) {
      return absl::AbortedError("changing stored responses needs their lock");
    }
    // It comes after the lookups, so that it is above the arrivals of the rows that it corrects.
    const int64_t stamp = NewStamp(transaction, course);
    Change change{.stamp = stamp};
    ABSL_RETURN_IF_ERROR(first.Write(stamp, change));
    const std::vector<int>& repeats = first.repeats_of_new();
    ABSL_RETURN_IF_ERROR(Comparison(transaction, course, batch, repeats, repeats, receipt.outcomes)
                             .Write(stamp, change));
    if (change.changed_responses > 0) {
      receipt.watermark = Advance(transaction, course, change);
    } else if (std::ranges::count(receipt.outcomes, EventOutcome::kAccepted) == 0) {
      // The write that this one repeats may have been committed since the course was read.
      ABSL_ASSIGN_OR_RETURN(const Course latest, FindCourse(transaction, course.key, course_id_));
      receipt.watermark = latest.watermark;
    }
    if (import_id_) ForgetErased(transaction, course.key, receipt);
    return receipt;
  }

 private:
  // The import's file may be named after a student whose erasure came before it.
  void ForgetErased(Transaction& transaction, int64_t course_key, const Receipt& receipt) const {
    std::set<std::string_view> erased;
    for (const int place : places_) {
      if (receipt.outcomes[place] == EventOutcome::kDuplicateOfErased)
        erased.insert(batch_[place].student_id);
    }
    for (const std::string_view student_id : erased)
      ClearSources(transaction, course_key, student_id);
  }

  static int64_t Advance(Transaction& transaction, const Course& course, const Change& change) {
    const int64_t watermark = AdvanceWatermark(transaction, course, change);
    if (watermark != course.watermark + 1) {
      Run(transaction, "SELECT check_not_overtaken($1, $2, $3, int8range($4, $4, '[]'))",
          course.key, course.watermark, course.erasure_count, change.stamp);
    }
    return watermark;
  }

  std::string_view course_id_;
  Batch batch_;
  const Receipt* so_far_;
  std::vector<int> places_;
  std::optional<int> import_id_;
  // An import always does, so that none of its batches is stored during its undoing.
  bool locks_stored_rows_ = false;
  bool looks_up_all_ = false;
};

}  // namespace

absl::StatusOr<Receipt> Settle(Database& database, std::string_view course_id, Batch batch,
                               const Receipt& so_far) {
  Settlement settlement(course_id, batch, so_far);
  return TransactWithRetries(database,
                             [&](Transaction& transaction) { return settlement.Try(transaction); });
}

}  // namespace cogd::storage
