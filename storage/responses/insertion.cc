#include "storage/responses/insertion.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "storage/courses/course_keys.h"
#include "storage/courses/course_row.h"
#include "storage/responses/response_row.h"

namespace cogd::storage {
namespace {

// `stored` is what the SQL function insert_responses returns.
std::vector<Receipt> ToReceipts(std::span<const int64_t> stored, std::span<const Batch> batches,
                                size_t size) {
  std::vector outcomes(size, EventOutcome::kConflicting);
  for (const int64_t place : stored.subspan(1)) outcomes.at(place - 1) = EventOutcome::kAccepted;

  std::vector<Receipt> receipts;
  int64_t watermark = stored.front();
  auto first = outcomes.begin();
  for (const Batch batch : batches) {
    const auto last = first + std::ssize(batch);
    if (std::find(first, last, EventOutcome::kAccepted) != last) ++watermark;
    receipts.push_back({{first, last}, watermark});
    first = last;
  }
  return receipts;
}

}  // namespace

absl::StatusOr<std::vector<Receipt>> InsertBatches(Database& database, std::string_view course_id,
                                                   std::span<const Batch> batches) {
  std::vector<const ResponseEvent*> events;
  // A batch's stamp comes just before its first arrival, because a later one marks a correction.
  std::vector<int> batch_starts;  // By place.
  for (const Batch batch : batches) {
    batch_starts.resize(events.size() + batch.size(), static_cast<int>(events.size()));
    for (const ResponseEvent& event : batch) events.push_back(&event);
  }
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<std::vector<Receipt>> {
    if (rows[0][0].is_null()) return NoCourseError(course_id);
    const std::vector<int64_t> stored = ToVector<int64_t>(rows[0][0]);
    if (stored.empty()) return absl::AbortedError("Postgres has restarted, or the stamp came late");
    return ToReceipts(stored, batches, events.size());
  };
  return WithKey(database, course_id, [&](int64_t key) {
    return RunPrepared<std::vector<Receipt>>(
        database, "insert_new",
        "SELECT record_responses($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)", convert,
        key, course_id, ColumnOf(events, &ResponseEvent::student_id),
        ColumnOf(events, [](const ResponseEvent* each) { return each->response.exercise; }),
        ColumnOf(events, [](const ResponseEvent* each) { return each->response.score; }),
        ColumnOf(events, [](const ResponseEvent* each) { return each->response.max_score; }),
        ColumnOf(events, [](const ResponseEvent* each) { return GivenTimeOf(*each); }),
        ColumnOf(events, [](const ResponseEvent* each) { return NullIfEmpty(each->event_id); }),
        ColumnOf(events, &ResponseEvent::revision),
        ColumnOf(events, [](const ResponseEvent* each) { return each->is_live ? 1 : 0; }),
        batch_starts,
        ColumnOf(events, [](const ResponseEvent* each) { return PackDetails(each->response); }),
        ColumnOf(events, [](const ResponseEvent* each) { return NullIfEmpty(each->choice); }));
  });
}

absl::Status CopyResponses(Transaction& transaction, int64_t course_key, int64_t stamp, Batch batch,
                           std::vector<int> places) try {
  if (places.empty()) return absl::OkStatus();
  // The order of insert_responses.
  std::ranges::stable_sort(places, {},
                           [&](int place) -> std::string_view { return batch[place].event_id; });
  const auto now = transaction.query_value<std::string>("SELECT to_json(now()) #>> '{}'");
  auto rows = pqxx::stream_to::raw_table(transaction, "responses", R"sql(
      course_key, student_id, exercise_id, score, max_score, answered_at, is_time_given,
      is_time_assumed, event_id, revision, arrival, import_id, stamp, details, choice)sql");
  for (const int place : places) {
    const ResponseEvent& each = batch[place];
    const std::optional<std::string> time = GivenTimeOf(each);
    rows.write_values(course_key, each.student_id, each.response.exercise, each.response.score,
                      each.response.max_score, time.value_or(now), time || each.is_live,
                      !time && each.is_live, NullIfEmpty(each.event_id), each.revision,
                      stamp + place + 1, each.import_id, stamp, PackDetails(each.response),
                      NullIfEmpty(each.choice));
  }
  rows.complete();
  return absl::OkStatus();
} catch (const pqxx::failure& error) {
  // Citus passes on a node's words for an error in COPY, but not its code.
  if (error.sqlstate() != "23505" && !absl::StrContains(error.what(), "\"responses_by_event_"))
    throw;
  return absl::AbortedError("an event id is taken");
}

}  // namespace cogd::storage
