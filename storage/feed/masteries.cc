#include "storage/feed/masteries.h"

#include <absl/strings/str_cat.h>

#include "storage/postgres/lookup.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kSelectMasteries = R"sql(
    SELECT student_id, concept_id, is_held, unix_micros(gained_at), unix_micros(due_at),
           unix_micros(earliest_due_at), unix_micros(latest_due_at) FROM )sql";

// OFFSET makes Postgres look each student up by the primary key.
constexpr std::string_view kMasteriesOfStudents = R"sql(
    (SELECT own.* FROM unnest($2::text[]) AS id, LATERAL (
         SELECT * FROM masteries WHERE course_key = $1 AND student_id = id OFFSET 0) own) found)sql";

RecordedMastery ToMastery(pqxx::row_ref row) {
  return {row[0].as<std::string>(), row[1].as<std::string>(), row[2].as<bool>(),
          row[3].as<int64_t>(),     row[4].as<AsOf>(),        row[5].as<AsOf>(),
          row[6].as<AsOf>()};
}

}  // namespace

std::vector<RecordedMastery> ReadMasteries(Transaction& transaction, int64_t course_key,
                                           const std::vector<std::string>& student_ids) {
  std::vector<RecordedMastery> masteries;
  for (const pqxx::row_ref row :
       Run(transaction, absl::StrCat(kSelectMasteries, kMasteriesOfStudents), course_key,
           student_ids)) {
    masteries.push_back(ToMastery(row));
  }
  return masteries;
}

void WriteMasteries(Transaction& transaction, int64_t course_key,
                    std::span<const RecordedMastery> masteries) {
  if (masteries.empty()) return;
  const auto times = [&](auto member) {
    return ColumnOf(masteries,
                    [&](const RecordedMastery& each) { return ToSqlTime(each.*member); });
  };
  Run(transaction, R"sql(
      INSERT INTO masteries
      SELECT $1, * FROM unnest($2::text[], $3::text[], $4::integer[]::boolean[], $5::timestamptz[],
                               $6::timestamptz[], $7::timestamptz[], $8::timestamptz[])
      ON CONFLICT (course_key, student_id, concept_id) DO UPDATE
      SET is_held = excluded.is_held, gained_at = excluded.gained_at, due_at = excluded.due_at,
          earliest_due_at = excluded.earliest_due_at, latest_due_at = excluded.latest_due_at)sql",
      course_key, ColumnOf(masteries, &RecordedMastery::student_id),
      ColumnOf(masteries, &RecordedMastery::concept_id),
      ColumnOf(masteries, [](const RecordedMastery& each) { return each.is_held ? 1 : 0; }),
      times(&RecordedMastery::gained_at), times(&RecordedMastery::due_at),
      times(&RecordedMastery::earliest_due_at), times(&RecordedMastery::latest_due_at));
}

void DeleteMasteries(Transaction& transaction, int64_t course_key,
                     std::span<const RecordedMastery> masteries) {
  if (masteries.empty()) return;
  Run(transaction, absl::StrCat("DELETE FROM masteries WHERE ", kInCourse, R"sql(
      AND ctid = ANY (ARRAY(
          SELECT (SELECT ctid FROM masteries
                  WHERE course_key = $1 AND student_id = student AND concept_id = concept)
          FROM unnest($2::text[], $3::text[]) AS gone (student, concept))))sql"),
      course_key, ColumnOf(masteries, &RecordedMastery::student_id),
      ColumnOf(masteries, &RecordedMastery::concept_id));
}

absl::StatusOr<std::vector<RecordedMastery>> ListDueReviews(Database& database, int64_t course_key,
                                                            const ReviewQuery& query) {
  constexpr std::string_view kPage = R"sql(
      due_at <= coalesce($3::timestamptz, now())
      AND (due_at, student_id, concept_id) > ($4::timestamptz, $5, $6)
      ORDER BY due_at, student_id, concept_id LIMIT $7)sql";
  // The index has the held ones apart from the others.
  const std::string of_course = absl::StrCat(R"sql(
      (SELECT page.* FROM unnest('{true,false}'::boolean[]) AS held, LATERAL (
           SELECT * FROM masteries
           WHERE course_key = $1 AND is_held = held AND $2::text[] IS NULL AND)sql",
                                             kPage, ") page) found");
  return SelectAll(
      database, ToMastery,
      absl::StrCat(kSelectMasteries, query.student_ids ? kMasteriesOfStudents : of_course, " WHERE",
                   kPage),
      course_key, query.student_ids, ToSqlTime(query.due_by),
      ToSqlTime(query.after.due_at).value_or("-infinity"), query.after.student_id,
      query.after.concept_id, query.limit);
}

}  // namespace cogd::storage
