#include "storage/responses/response_versions.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/imports/imports.h"
#include "storage/postgres/locks.h"

namespace cogd::storage {
namespace {

std::optional<std::string> StoredTimeOf(const StoredEvent& stored) {
  return ToSqlTime(int64_t{stored.event.response.time.unix_micros});
}

// Runs a statement that has these columns of `events` in kGrades, and its own values from $7.
constexpr std::string_view kGrades =
    "(SELECT $1::bigint[]), (SELECT $2::float8[]), (SELECT $3::float8[]), (SELECT $4::int[]), "
    "(SELECT $5::int[]::bool[]), (SELECT $6::int[]::bool[])";
constexpr std::string_view kGradeNames =
    "revision, score, max_score, import_id, is_time_given, is_time_assumed";

template <typename... Values>
void RunWithGrades(Transaction& transaction, const std::string& sql,
                   const std::vector<StoredEvent>& events, const Values&... values) {
  Run(transaction, sql,
      ColumnOf(events, [](const StoredEvent& each) { return each.event.revision; }),
      ColumnOf(events, ScoreOf),
      ColumnOf(events, [](const StoredEvent& each) { return each.event.response.max_score; }),
      ColumnOf(events, [](const StoredEvent& each) { return each.event.import_id; }),
      ColumnOf(events,
               [](const StoredEvent& each) { return each.event.response.time.is_given ? 1 : 0; }),
      ColumnOf(events, [](const StoredEvent& each) { return each.is_time_assumed ? 1 : 0; }),
      values...);
}

}  // namespace

bool RowChange::IsCorrection() const {
  return before.event().response != after.event().response ||
         before.event().revision != after.event().revision ||
         before.stored.is_voided != after.stored.is_voided;
}

absl::Status WriteRows(Transaction& transaction, int64_t course_key, int64_t stamp,
                       std::vector<RowChange> rows, Change& change) {
  std::erase_if(rows, [](const RowChange& row) { return row.before == row.after; });
  if (rows.empty()) return absl::OkStatus();
  for (RowChange& row : rows) {
    if (!row.IsCorrection()) continue;
    row.after.stamp = stamp;
    ++change.changed_responses;
    change.to_response_count +=
        (row.before.stored.is_voided ? 1 : 0) - (row.after.stored.is_voided ? 1 : 0);
  }
  // All writers lock in one order.
  std::ranges::sort(rows, {}, [](const RowChange& row) { return row.before.arrival; });
  const auto students =
      ColumnOf(rows, [](const auto& row) { return row.before.event().student_id; });
  const auto times =
      ColumnOf(rows, [](const auto& row) { return StoredTimeOf(row.before.stored); });
  const auto arrivals = ColumnOf(rows, [](const auto& row) { return row.before.arrival; });
  const pqxx::result locked =
      Run(transaction, R"sql(
      SELECT FROM unnest($2::text[], $3::timestamptz[], $4::bigint[], $5::text[])
                  AS seen (student_id, answered_at, arrival, writer),
      LATERAL (SELECT xmin::text AS writer FROM responses
               WHERE (course_key, student_id, answered_at, arrival)
                     = ($1, seen.student_id, seen.answered_at, seen.arrival)
               LIMIT 1 FOR NO KEY UPDATE) stored
      WHERE stored.writer = seen.writer)sql",
          course_key, students, times, arrivals,
          ColumnOf(rows, [](const auto& row) { return row.before.writer; }));
  if (std::ssize(locked) != std::ssize(rows)) return absl::AbortedError("a response has changed");
  RunWithGrades(
      transaction,
      absl::StrCat(R"sql(
      UPDATE responses
      SET revision = sent.revision, score = sent.score, max_score = sent.max_score,
          import_id = sent.import_id, is_time_given = sent.is_time_given,
          is_time_assumed = sent.is_time_assumed, answered_at = sent.new_time,
          alias_id = sent.alias_id, stamp = sent.stamp
      FROM unnest()sql",
                   kGrades, R"sql(, (SELECT $8::text[]), (SELECT $9::timestamptz[]),
                  (SELECT $10::bigint[]), (SELECT $11::timestamptz[]), (SELECT $12::text[]),
                  (SELECT $13::bigint[]))
           AS sent ()sql",
                   kGradeNames, R"sql(, student, old_time, place, new_time, alias_id, stamp)
      WHERE (course_key, student_id, answered_at, arrival) = ($7, student, old_time, place))sql"),
      ColumnOf(rows, [](const auto& row) { return row.after.stored; }), course_key, students, times,
      arrivals, ColumnOf(rows, [](const auto& row) { return StoredTimeOf(row.after.stored); }),
      ColumnOf(rows, [](const auto& row) { return NullIfEmpty(row.after.alias_id); }),
      ColumnOf(rows, [](const auto& row) { return row.after.stamp; }));
  return absl::OkStatus();
}

void WriteVersions(Transaction& transaction, int64_t course_key, int64_t stamp,
                   const std::vector<Sending>& sendings) {
  const auto write = [&](const std::vector<Sending>& versions, bool are_first) {
    const auto time_of = [&](const Sending& each) {
      return are_first ? StoredTimeOf(each.sent) : GivenTimeOf(each.sent.event);
    };
    RunWithGrades(
        transaction,
        absl::StrCat(R"sql(
        INSERT INTO response_versions AS kept (course_key, arrival, revision, has_own_time,
                                               sender_ids, stamp, score, max_score, answered_at,
                                               is_time_assumed)
        SELECT DISTINCT ON (2, 3, 4) $7::bigint, arrival, revision,
               is_time_given AND NOT is_time_assumed, ARRAY[coalesce(import_id, 0)], $8::bigint,
               score, max_score, answered_at, is_time_assumed
        FROM unnest()sql",
                     kGrades, ", $9::bigint[], $10::timestamptz[]) WITH ORDINALITY AS sent (",
                     kGradeNames, R"sql(, arrival, answered_at, place)
        WHERE NOT $11::bool OR (SELECT true FROM response_versions
                                WHERE course_key = $7 AND arrival = sent.arrival LIMIT 1) IS NULL
        ORDER BY 2, 3, 4, place
        ON CONFLICT (course_key, arrival, revision, has_own_time)
        DO UPDATE SET sender_ids = kept.sender_ids || excluded.sender_ids
        WHERE NOT kept.sender_ids && (excluded.sender_ids || 0))sql"),
        ColumnOf(versions, &Sending::sent), course_key, are_first ? 0 : stamp,
        ColumnOf(versions, [](const Sending& each) { return each.before->arrival; }),
        ColumnOf(versions, time_of), are_first);
  };
  if (sendings.empty()) return;
  LockAlone(transaction, course_key, CourseLock::kVersions);
  write(ColumnOf(sendings,
                 [](const Sending& each) {
                   Sending first{each.before, each.before->stored};
                   // Imports that repeated revision 0 left no version, so it outlasts its own.
                   if (first.sent.event.revision == 0) first.sent.event.import_id.reset();
                   return first;
                 }),
        /*are_first=*/true);
  write(sendings, /*are_first=*/false);
}

std::vector<RowChange> TakeBackVersions(Transaction& transaction, int64_t course_key,
                                        int64_t import_id) {
  RemoveSender(transaction, "response_versions", course_key, import_id);
  const pqxx::result taken = Run(transaction, R"sql(
      WITH taken AS (
          DELETE FROM response_versions WHERE course_key = $1 AND sender_ids = '{}'
          RETURNING arrival)
      SELECT range_agg(int8range(arrival, arrival + 1)) FROM taken)sql",
                                 course_key);
  if (taken[0][0].is_null()) return {};
  const std::string sql = absl::StrCat("SELECT stored.*, grade.*, timing.* FROM (SELECT",
                                       kResponseColumns, kWriteColumns, R"sql(
            FROM responses WHERE course_key = $1 AND arrival <@ $2::int8multirange) stored
      CROSS JOIN LATERAL (
          SELECT revision, score, max_score FROM response_versions
          WHERE course_key = $1 AND arrival = stored.arrival
          ORDER BY revision DESC, score IS NOT NULL, stamp LIMIT 1
      ) grade (new_revision, new_score, new_max_score)
      LEFT JOIN LATERAL (
          SELECT unix_micros(answered_at), has_own_time OR is_time_assumed, is_time_assumed
          FROM response_versions
          WHERE course_key = $1 AND arrival = stored.arrival AND answered_at IS NOT NULL
          ORDER BY has_own_time DESC, stamp LIMIT 1
      ) timing (new_micros, is_new_given, is_new_assumed) ON true)sql");
  return ColumnOf(Run(transaction, sql, course_key, taken[0][0].view()), [](pqxx::row_ref row) {
    RowChange change{ToResponseRow(row), ToResponseRow(row)};
    StoredEvent& stored = change.after.stored;
    stored.event.revision = row["new_revision"].as<int64_t>();
    stored.event.response.score = row["new_score"].as(0.0);
    stored.event.response.max_score = row["new_max_score"].as<double>();
    stored.is_voided = row["new_score"].is_null();
    if (row["new_micros"].is_null()) return change;
    stored.event.response.time = {row["new_micros"].as<int64_t>(), row["is_new_given"].as<bool>()};
    stored.is_time_assumed = row["is_new_assumed"].as<bool>();
    return change;
  });
}

}  // namespace cogd::storage
