#include "storage/insertion.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include <absl/time/clock.h>

#include "storage/course_row.h"

namespace cogd::storage {
namespace {

// Batches that share event ids wait for each other, and inserting in one order keeps that from
// becoming a deadlock. The course is locked last, so that its writers run concurrently until they
// commit. The subqueries hide the arrays' lengths, so that Postgres can reuse one plan.
constexpr const char* kInsertNew = R"sql(
    WITH course AS (
        SELECT course_key, watermark, nextval('response_arrivals') AS base
        FROM courses WHERE course_id = $1 AND course_key = (SELECT hold_course($1))),
    inserted AS (
        INSERT INTO responses (course_key, student_id, exercise_id, score, max_score, answered_at,
                               is_time_given, event_id, revision, arrival, import_id, stamp)
        SELECT course_key, student_id, exercise_id, score, max_score, coalesce(occurred_at, now()),
               occurred_at IS NOT NULL, event_id, revision, base + place, import_id, base + start
        FROM course,
             unnest((SELECT $2::text[]), (SELECT $3::text[]), (SELECT $4::float8[]),
                    (SELECT $5::float8[]), (SELECT $6::timestamptz[]), (SELECT $7::text[]),
                    (SELECT $8::bigint[]), (SELECT $10::int[]), (SELECT $9::int[]))
             WITH ORDINALITY AS sent (student_id, exercise_id, score, max_score, occurred_at,
                                      event_id, revision, import_id, start, place)
        ORDER BY event_id COLLATE "C", place
        ON CONFLICT (course_key, event_id) WHERE event_id IS NOT NULL DO NOTHING
        RETURNING (arrival - (SELECT base FROM course))::int AS place, stamp),
    tally AS (
        SELECT count(*) AS added, count(DISTINCT stamp) AS writes,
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
    SELECT coalesce((SELECT watermark FROM advanced), watermark) AS watermark_before, places
    FROM course, tally)sql";

std::optional<std::string> TimeOf(const ResponseEvent& event) {
  const ResponseTime time = event.response.time;
  if (!time.is_given || IsFuture(time, absl::Now())) return std::nullopt;
  return ToSqlTime(time.unix_micros);
}

std::optional<std::string_view> EventOf(const ResponseEvent& response) {
  if (response.event_id.empty()) return std::nullopt;
  return response.event_id;
}

template <typename Field>
auto ColumnOf(std::span<const Batch> batches, Field field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const ResponseEvent&>>> column;
  for (const Batch batch : batches) std::ranges::transform(batch, back_inserter(column), field);
  return column;
}

template <typename Value>
std::vector<Value> ColumnOf(std::span<const Batch> batches, Value Response::* field) {
  return ColumnOf(batches, [field](const ResponseEvent& event) { return event.response.*field; });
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

// Returns the first position of each event id, sorted by id as in kInsertNew, and the positions of
// the responses that have no id.
std::vector<int> PlacesToCopy(Batch batch) {
  std::vector<int> places(batch.size());
  std::iota(places.begin(), places.end(), 0);
  const auto event_at = [&](int place) -> std::string_view { return batch[place].event_id; };
  std::ranges::stable_sort(places, {}, event_at);
  const auto is_repeat = [](std::string_view a, std::string_view b) {
    return a == b && !a.empty();
  };
  places.erase(std::ranges::unique(places, is_repeat, event_at).begin(), places.end());
  return places;
}

// Returns the rows' stamp, or nothing if an event id is taken, which ends the transaction.
std::optional<int64_t> TryCopy(Transaction& transaction, int64_t course_key, Batch batch,
                               std::span<const int> places) try {
  // Checking the batch's first and last rows detects most retries without an error in Postgres's
  // log.
  const auto [is_retry, base, now] = Run(transaction, R"sql(
      SELECT EXISTS (SELECT FROM responses WHERE course_key = $1 AND event_id = $2)
             OR EXISTS (SELECT FROM responses WHERE course_key = $1 AND event_id = $3),
             nextval('response_arrivals'), to_json(now()) #>> '{}')sql",
                                         course_key, batch.front().event_id, batch.back().event_id)
                                         .one_row()
                                         .as<bool, int64_t, std::string>();
  if (is_retry) return std::nullopt;
  auto rows = pqxx::stream_to::raw_table(transaction, "responses", R"sql(
      course_key, student_id, exercise_id, score, max_score, answered_at, is_time_given, event_id,
      revision, arrival, import_id, stamp)sql");
  for (const int place : places) {
    const ResponseEvent& each = batch[place];
    const std::optional<std::string> time = TimeOf(each);
    rows.write_values(course_key, each.student_id, each.response.exercise, each.response.score,
                      each.response.max_score, time.value_or(now), time.has_value(), EventOf(each),
                      each.revision, base + place + 1, each.import_id, base);
  }
  rows.complete();
  return base;
} catch (const pqxx::unique_violation&) {
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::vector<Receipt>> InsertBatches(Database& database, std::string_view course_id,
                                                   std::span<const Batch> batches) {
  // A batch's stamp comes just before its first arrival, because a later one marks a correction.
  std::vector<int> batch_starts;  // By place.
  for (const Batch batch : batches) {
    batch_starts.resize(batch_starts.size() + batch.size(), static_cast<int>(batch_starts.size()));
  }
  const auto convert = [&](const pqxx::result& rows) -> absl::StatusOr<std::vector<Receipt>> {
    if (rows.empty()) return NoCourseError(course_id);
    return ToReceipts(rows[0], batches, batch_starts.size());
  };
  static const std::string sql = kInsertNew;
  return RunPrepared<std::vector<Receipt>>(
      database, "insert_new", sql, convert, course_id,
      ColumnOf(batches, &ResponseEvent::student_id), ColumnOf(batches, &Response::exercise),
      ColumnOf(batches, &Response::score), ColumnOf(batches, &Response::max_score),
      ColumnOf(batches, TimeOf), ColumnOf(batches, EventOf),
      ColumnOf(batches, &ResponseEvent::revision), batch_starts,
      ColumnOf(batches, &ResponseEvent::import_id));
}

absl::StatusOr<Receipt> CopyBatch(Database& database, std::string_view course_id, Batch batch) {
  const std::vector<int> places = PlacesToCopy(batch);
  absl::StatusOr<Receipt> copied =
      Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<Receipt> {
        ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
        const std::optional<int64_t> stamp = TryCopy(transaction, course.key, batch, places);
        if (!stamp) return absl::AlreadyExistsError("an event id is taken");
        Receipt receipt{std::vector(batch.size(), EventOutcome::kConflicting),
                        AdvanceWatermark(transaction, course.key,
                                         {.changed_responses = std::ssize(places),
                                          .to_response_count = std::ssize(places),
                                          .stamp = stamp})};
        for (const int place : places) receipt.outcomes[place] = EventOutcome::kAccepted;
        return receipt;
      });
  if (!absl::IsAlreadyExists(copied.status())) return copied;
  ABSL_ASSIGN_OR_RETURN(std::vector<Receipt> inserted,
                        InsertBatches(database, course_id, {&batch, 1}));
  return std::move(inserted.front());
}

}  // namespace cogd::storage
