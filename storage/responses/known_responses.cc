#include "storage/responses/known_responses.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "validation/answer_identity.h"

namespace cogd::storage {
namespace {

// The order keeps each lookup on its column's index, whatever Postgres expects to find.
std::string SelectFirstFrom(std::string_view column, std::string_view value) {
  return absl::StrCat("(SELECT", kResponseColumns, kWriteColumns,
                      "FROM responses WHERE course_key = $1 AND ", column, " >= ", value,
                      " ORDER BY ", column, " LIMIT 1)");
}

}  // namespace

std::vector<int> FindPossiblyStored(Transaction& transaction, int64_t course_key, Batch batch,
                                    std::span<const int> places) {
  if (places.empty() ||
      !Run(transaction, "SELECT FROM erased_events WHERE course_key = $1 LIMIT 1", course_key)
           .empty()) {
    return {places.begin(), places.end()};
  }
  // A derived id stands for its student, so it is new if the student is.
  absl::flat_hash_set<std::string_view> students;
  for (const int place : places) {
    if (IsDerivedId(batch[place].event_id)) students.insert(batch[place].student_id);
  }
  const std::string sql =
      absl::StrCat("SELECT EXISTS ", SelectFirstFrom("alias_id", "''"), " OR EXISTS (SELECT FROM ",
                   SelectFirstFrom("event_id", "'~'"), " first WHERE starts_with(event_id, '~'))",
                   " OR EXISTS (SELECT FROM unnest($2::text[]) AS id, LATERAL ",
                   SelectFirstFrom("event_id", "id"),
                   R"sql( first WHERE event_id = id),
      ARRAY(SELECT id FROM unnest($3::text[]) AS id
            WHERE (SELECT true FROM responses WHERE course_key = $1 AND student_id = id
                   ORDER BY answered_at LIMIT 1)))sql");
  // The first and the last id show most retries without an error in Postgres's log.
  const pqxx::result found =
      Run(transaction, sql, course_key,
          std::vector{batch[places.front()].event_id, batch[places.back()].event_id},
          std::vector(students.begin(), students.end()));
  const bool may_have_given_ids = found[0][0].as<bool>();
  const std::vector<std::string> known = ToVector<std::string>(found[0][1]);
  students = {known.begin(), known.end()};
  std::vector<int> possibly_stored;
  std::ranges::copy_if(places, std::back_inserter(possibly_stored), [&](int place) {
    return IsDerivedId(batch[place].event_id) ? students.contains(batch[place].student_id)
                                              : may_have_given_ids;
  });
  return possibly_stored;
}

std::vector<ResponseRow> FindByEventId(Transaction& transaction, int64_t course_key,
                                       std::vector<std::string_view> event_ids) {
  std::erase(event_ids, "");
  if (event_ids.empty()) return {};
  const std::string sql = absl::StrCat(
      "SELECT stored.* FROM unnest($2::text[]) AS id, LATERAL (SELECT * FROM ",
      SelectFirstFrom("event_id", "id"), " first WHERE event_id = id UNION ALL SELECT * FROM ",
      SelectFirstFrom("alias_id", "id"), " first WHERE alias_id = id LIMIT 1) stored");
  return ColumnOf(Run(transaction, sql, course_key, event_ids), ToResponseRow);
}

std::vector<Period> PeriodsOfCopies(const ResponseEvent& event) {
  constexpr int64_t kSecond = 1'000'000;
  constexpr int64_t kMinute = 60 * kSecond;
  constexpr int64_t kDay = 1440 * kMinute;
  if (!event.response.time.is_given || event.event_id.empty()) return {};
  const int64_t time = event.response.time.unix_micros;
  if (IsDerivedId(event.event_id)) {
    for (const int64_t unit : {kDay, kMinute, kSecond}) {
      if (time % unit == 0) return {{time, time + unit}};
    }
    return {{time, time + 1}};
  }
  std::vector<Period> periods;
  for (const int64_t start : {time, time - time % kSecond, time - time % kMinute}) {
    if (periods.empty() || periods.back().first != start) periods.emplace_back(start, start + 1);
  }
  return periods;
}

std::vector<ResponseRow> FindByTime(Transaction& transaction, int64_t course_key, Batch batch,
                                    std::span<const int> places) {
  using Search = std::pair<std::string_view, Period>;
  std::set<Search> searches;
  for (const int place : places) {
    for (const Period& period : PeriodsOfCopies(batch[place])) {
      searches.emplace(batch[place].student_id, period);
    }
  }
  if (searches.empty()) return {};
  const std::string sql = absl::StrCat(R"sql(
      SELECT stored.*
      FROM unnest($2::text[], $3::timestamptz[], $4::timestamptz[]) AS sent (id, since, until),
      LATERAL (SELECT)sql",
                                       kResponseColumns, kWriteColumns, R"sql(FROM responses
          WHERE course_key = $1 AND student_id = id AND answered_at >= since AND answered_at < until
            AND is_time_given AND alias_id IS NULL
          ORDER BY answered_at, arrival) stored)sql");
  return ColumnOf(
      Run(transaction, sql, course_key, ColumnOf(searches, &Search::first),
          ColumnOf(searches, [](const Search& each) { return ToSqlTime(each.second.first); }),
          ColumnOf(searches, [](const Search& each) { return ToSqlTime(each.second.second); })),
      ToResponseRow);
}

std::vector<int> FindErased(Transaction& transaction, int64_t course_key, Batch batch,
                            std::span<const int> places) {
  if (places.empty()) return {};
  constexpr std::string_view kSql = R"sql(
      SELECT ARRAY(
          SELECT place FROM courses,
               unnest($2::int[], $3::text[], $4::text[], $5::text[], $6::timestamptz[])
               AS sent (place, event_id, student_id, exercise_id, occurred_at)
          WHERE course_key = $1 AND (
              SELECT true FROM unnest(erasure_digests(response_id_key, event_id, student_id,
                                                      exercise_id, occurred_at)) AS own
              WHERE (SELECT true FROM erased_events WHERE course_key = $1 AND digest = own)
              LIMIT 1)))sql";
  return ToVector<int>(
      Run(transaction, kSql, course_key, std::vector(places.begin(), places.end()),
          ColumnOf(places, [&](int place) { return NullIfEmpty(batch[place].event_id); }),
          ColumnOf(places, [&](int place) { return batch[place].student_id; }),
          ColumnOf(places, [&](int place) { return batch[place].response.exercise; }),
          ColumnOf(places, [&](int place) { return GivenTimeOf(batch[place]); }))
          .one_field_ref());
}

}  // namespace cogd::storage
