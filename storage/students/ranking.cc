#include "storage/students/ranking.h"

#include <array>
#include <string_view>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

// In the order of RankingQuery::Order.
constexpr std::array kSortColumns = {"sort_key", "proficiency", "mastered_count", "answer_count",
                                     "last_answer_time"};

std::string RankedRows(const RankingQuery& query) {
  if (!query.among) {
    return "SELECT * FROM students WHERE course_key = $1 AND answer_count > 0 AND $2::text[] = "
           "'{}'";
  }
  return absl::StrCat(R"sql(
      SELECT student_id, coalesce(named.sort_key, given.sort_key) AS sort_key, answer_count,
             mastered_count, proficiency, last_answer_time, by_node,
             coalesce(display_name, '') AS display_name
      FROM ()sql",
                      kGivenStandingsSql, R"sql() AS given LEFT JOIN LATERAL (
          SELECT sort_key, display_name FROM students
          WHERE course_key = $1 AND student_id = given.student_id LIMIT 1) AS named ON true)sql");
}

RankedStudent ToRanked(pqxx::row_ref row) {
  const auto figure = [&](const char* name) { return row[name].as<std::optional<int64_t>>(); };
  const auto id = row["student_id"].as<std::string>();
  return {{row["rank"].as<std::optional<std::string>>(), id},
          row["display_name"].as<std::string>(),
          {id, figure("answer_count"), figure("mastered_count"), figure("proficiency"),
           figure("last_answer_time")}};
}

}  // namespace

absl::StatusOr<std::vector<RankedStudent>> RankStudents(Database& database, int64_t course_key,
                                                        const RankingQuery& query) {
  const std::string key = query.node ? absl::StrCat("by_node[", *query.node + 1, "]")
                                     : kSortColumns.at(static_cast<size_t>(query.order));
  const std::string select = absl::StrCat("SELECT student_id, display_name, answer_count, ",
                                          "mastered_count, proficiency, last_answer_time, ", key,
                                          " AS rank FROM (", RankedRows(query), R"sql() AS listed
      WHERE ($3::text[] = '{}' OR student_id || ' ' || display_name ~ ALL ($3)) AND )sql");
  const std::vector<std::string> rows =
      query.among ? StandingRows(*query.among) : std::vector<std::string>();
  const Rank after = query.after.value_or(Rank());
  std::vector<RankedStudent> page;
  // An index has those without a figure at one end, but they come last in both directions.
  if (!query.after || after.key) {
    const std::string ordered = absl::Substitute(
        "$0 IS NOT NULL AND ($$5 = '' OR ($0, student_id) $1 ($$6::$2, $$5)) "
        "ORDER BY $0 $3, student_id $3 LIMIT $$4",
        key, query.is_descending ? "<" : ">",
        query.order == RankingQuery::Order::kName ? "text" : "bigint",
        query.is_descending ? "DESC" : "ASC");
    ABSL_ASSIGN_OR_RETURN(
        page, SelectAll(database, ToRanked, select + ordered, course_key, rows, query.patterns,
                        query.limit, after.student_id, after.key));
  }
  if (std::ssize(page) == query.limit) return page;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<RankedStudent> rest,
      SelectAll(
          database, ToRanked,
          absl::StrCat(select, key, " IS NULL AND student_id > $5 ORDER BY student_id LIMIT $4"),
          course_key, rows, query.patterns, query.limit - std::ssize(page),
          after.key ? "" : after.student_id));
  page.insert(page.end(), rest.begin(), rest.end());
  return page;
}

}  // namespace cogd::storage
