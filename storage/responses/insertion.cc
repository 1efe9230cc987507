#include "storage/responses/insertion.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"
#include "storage/responses/response_row.h"

namespace cogd::storage {
namespace {

// Batches that share event ids wait for each other, and inserting in one order keeps that from
// becoming a deadlock. The course is locked last, so that its writers run concurrently until they
// commit. The subqueries hide the arrays' lengths, so that Postgres can reuse one plan.
std::string InsertNewSql() {
  return absl::StrCat(R"sql(
    WITH course AS (
        SELECT course_key, watermark, erasure_count, response_id_key,
               nextval('response_arrivals') AS base
        FROM courses
        WHERE course_id = $1 AND course_key = (SELECT hold_course($1))
          AND written_run = postgres_run()),
    inserted AS (
        INSERT INTO responses (course_key, student_id, exercise_id, score, max_score, answered_at,
                               is_time_given, is_time_assumed, event_id, revision, arrival, stamp,
                               details, choice)
        SELECT course_key, student_id, exercise_id, score, max_score, coalesce(occurred_at, now()),
               occurred_at IS NOT NULL OR is_live, occurred_at IS NULL AND is_live, event_id,
               revision, base + place, base + start, details, choice
        FROM course,
             unnest((SELECT $2::text[]), (SELECT $3::text[]), (SELECT $4::float8[]),
                    (SELECT $5::float8[]), (SELECT $6::timestamptz[]), (SELECT $7::text[]),
                    (SELECT $8::bigint[]), (SELECT $10::int[]::bool[]), (SELECT $9::int[]),
                    (SELECT $11::bytea[]), (SELECT $12::text[]))
             WITH ORDINALITY AS sent (student_id, exercise_id, score, max_score, occurred_at,
                                      event_id, revision, is_live, start, details, choice, place)
        WHERE (event_id IS NULL OR event_id IS DISTINCT FROM (
                   SELECT alias_id FROM responses
                   WHERE course_key = course.course_key AND alias_id >= sent.event_id
                   ORDER BY alias_id LIMIT 1))
          AND (occurred_at IS NULL OR (
                   SELECT true FROM responses
                   WHERE course_key = course.course_key AND student_id = sent.student_id
                     AND answered_at BETWEEN sent.occurred_at - interval '1 minute'
                                         AND sent.occurred_at + interval '1 minute'
                     AND exercise_id = sent.exercise_id
                     AND is_derived_id(event_id) <> is_derived_id(sent.event_id)
                   ORDER BY answered_at LIMIT 1) IS NULL)
          AND NOT)sql",
                      kIsErased, R"sql(
        ORDER BY event_id COLLATE "C", place
        ON CONFLICT (course_key, event_id) WHERE event_id IS NOT NULL DO NOTHING
        RETURNING (arrival - (SELECT base FROM course))::int AS place, stamp),
    tally AS (
        SELECT count(*) AS added, count(DISTINCT stamp) AS writes, max(stamp) AS last_stamp,
               coalesce(array_agg(place), '{}') AS places
        FROM inserted),
    advanced AS (
        UPDATE courses
        SET watermark = watermark + writes, changed_at = clock_timestamp(),
            response_changes = response_changes + added, response_count = response_count + added
        FROM tally WHERE course_id = $1 AND added > 0
        RETURNING watermark - writes AS watermark),
    logged AS (
        INSERT INTO response_writes (course_key, watermark, stamp)
        SELECT course_key, advanced.watermark + row_number() OVER (ORDER BY stamp), stamp
        FROM course, advanced, (SELECT DISTINCT stamp FROM inserted) stamps)
    SELECT coalesce((SELECT watermark FROM advanced), watermark) AS watermark_before, places,
           CASE WHEN watermark <> (SELECT watermark FROM advanced) THEN check_not_overtaken(
               course_key, watermark, erasure_count, int8range(base, last_stamp, '[]')) END
    FROM course, tally)sql");
}

std::vector<Receipt> ToReceipts(pqxx::row_ref row, std::span<const Batch> batches, size_t size) {
  std::vector outcomes(size, EventOutcome::kConflicting);
  for (const int place : ToVector<int>(row["places"]))
    outcomes.at(place - 1) = EventOutcome::kAccepted;
  std::vector<Receipt> receipts;
  auto watermark = row["watermark_before"].as<int64_t>();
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
    if (rows.empty()) return absl::AbortedError("the course is gone, or Postgres has restarted");
    return ToReceipts(rows[0], batches, events.size());
  };
  static const std::string sql = InsertNewSql();
  return RunPrepared<std::vector<Receipt>>(
      database, "insert_new", sql, convert, course_id, ColumnOf(events, &ResponseEvent::student_id),
      ColumnOf(events, [](const ResponseEvent* each) { return each->response.exercise; }),
      ColumnOf(events, [](const ResponseEvent* each) { return each->response.score; }),
      ColumnOf(events, [](const ResponseEvent* each) { return each->response.max_score; }),
      ColumnOf(events, [](const ResponseEvent* each) { return GivenTimeOf(*each); }),
      ColumnOf(events, [](const ResponseEvent* each) { return NullIfEmpty(each->event_id); }),
      ColumnOf(events, &ResponseEvent::revision), batch_starts,
      ColumnOf(events, [](const ResponseEvent* each) { return each->is_live ? 1 : 0; }),
      ColumnOf(events, [](const ResponseEvent* each) { return PackDetails(each->response); }),
      ColumnOf(events, [](const ResponseEvent* each) { return NullIfEmpty(each->choice); }));
}

absl::Status CopyResponses(Transaction& transaction, int64_t course_key, int64_t stamp, Batch batch,
                           std::vector<int> places) try {
  if (places.empty()) return absl::OkStatus();
  // The order of InsertNewSql.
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
} catch (const pqxx::unique_violation&) {
  return absl::AbortedError("an event id is taken");
}

}  // namespace cogd::storage
