#include "storage/corrections.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/course_row.h"
#include "storage/locks.h"
#include "storage/response_row.h"
#include "validation/regrading.h"

namespace cogd::storage {
namespace {

using ByEvent = std::map<std::string, StoredEvent, std::less<>>;

ByEvent FindRepeated(Transaction& transaction, int64_t course_key, Batch batch,
                     const Receipt& receipt) {
  std::set<std::string_view> event_ids;  // Sorted, so that all writers lock in one order.
  bool may_regrade = false;
  for (size_t i = 0; i < batch.size(); ++i) {
    if (receipt.outcomes[i] == EventOutcome::kAccepted) continue;
    event_ids.insert(batch[i].event_id);
    may_regrade |= batch[i].revision > 0;
  }
  if (may_regrade) LockShared(transaction, course_key, CourseLock::kStoredRows);
  // LIMIT keeps this an index lookup for each row, whatever the table's statistics say.
  const std::string sql = absl::StrCat("SELECT", kResponseColumns, R"sql(
      FROM unnest($2::text[]) AS sent (id), LATERAL (
          SELECT * FROM responses WHERE course_key = $1 AND event_id = sent.id LIMIT 1)sql",
                                       may_regrade ? " FOR NO KEY UPDATE" : "", ") stored");
  ByEvent found;
  for (const pqxx::row_ref row :
       Run(transaction, sql, course_key, std::vector(event_ids.begin(), event_ids.end()))) {
    found.emplace(row["event_id"].view(), ToStored(row));
  }
  return found;
}

void WriteRegrades(Transaction& transaction, int64_t course_key, int64_t stamp,
                   const std::set<const ResponseEvent*>& regraded) {
  std::vector<std::string_view> event_ids;
  std::vector<double> scores;
  std::vector<double> max_scores;
  std::vector<int64_t> revisions;
  for (const ResponseEvent* event : regraded) {
    event_ids.emplace_back(event->event_id);
    scores.push_back(event->response.score);
    max_scores.push_back(event->response.max_score);
    revisions.push_back(event->revision);
  }
  Run(transaction, R"sql(
      UPDATE responses
      SET score = sent.score, max_score = sent.max_score, revision = sent.revision, stamp = $6
      FROM unnest($2::text[], $3::float8[], $4::float8[], $5::bigint[])
           AS sent (id, score, max_score, revision)
      WHERE course_key = $1 AND event_id = sent.id)sql",
      course_key, event_ids, scores, max_scores, revisions, stamp);
}

}  // namespace

absl::Status SettleRepeats(Database& database, std::string_view course_id, Batch batch,
                           Receipt& receipt) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    ByEvent repeated = FindRepeated(transaction, course.key, batch, receipt);
    std::set<const ResponseEvent*> regraded;
    int64_t restored = 0;
    for (size_t i = 0; i < batch.size(); ++i) {
      const auto found = repeated.find(batch[i].event_id);
      if (receipt.outcomes[i] == EventOutcome::kAccepted || found == repeated.end()) continue;
      const bool was_voided = found->second.is_voided;
      receipt.outcomes[i] = ApplyRepeat(batch[i], found->second);
      if (receipt.outcomes[i] != EventOutcome::kAccepted) continue;
      regraded.insert(&found->second.event);
      restored += was_voided ? 1 : 0;
    }
    if (!regraded.empty()) {
      const int64_t stamp = NewStamp(transaction);
      WriteRegrades(transaction, course.key, stamp, regraded);
      receipt.watermark = AdvanceWatermark(transaction, course.key,
                                           {.changed_responses = std::ssize(regraded),
                                            .to_response_count = restored,
                                            .stamp = stamp});
    } else if (std::ranges::count(receipt.outcomes, EventOutcome::kAccepted) == 0) {
      // The insertion may have waited for the write that it repeats, without seeing that write's
      // commit.
      receipt.watermark = course.watermark;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<Voiding> VoidResponses(Database& database, std::string_view course_id,
                                      const ResponseFilter& filter,
                                      const std::vector<std::string>& event_ids) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Voiding> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    LockAlone(transaction, course.key, CourseLock::kStoredRows);
    const int64_t stamp = NewStamp(transaction);
    const int64_t count = Run(transaction, R"sql(
        UPDATE responses SET score = NULL, stamp = $5
        WHERE course_key = $1 AND score IS NOT NULL AND ($2 = '' OR student_id = $2)
          AND ($3 = '' OR exercise_id = $3) AND ($4::text[] = '{}' OR event_id = ANY ($4)))sql",
                              course.key, filter.student_id, filter.exercise_id, event_ids, stamp)
                              .affected_rows();
    if (count == 0) return Voiding{0, course.watermark};
    return Voiding{count,
                   AdvanceWatermark(
                       transaction, course.key,
                       {.changed_responses = count, .to_response_count = -count, .stamp = stamp})};
  });
}

}  // namespace cogd::storage
