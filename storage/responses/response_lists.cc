#include "storage/responses/response_lists.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "storage/admin/history.h"
#include "storage/courses/consistent_read.h"
#include "storage/courses/course_row.h"
#include "storage/responses/response_ids.h"
#include "storage/responses/response_row.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

constexpr int64_t kBeforeAllArrivals = -1;

constexpr std::string_view kMatchesQuery = R"sql(
    ($3 = '' OR exercise_id = $3) AND ($4 OR score IS NOT NULL)
    AND answered_at >= coalesce($5::timestamptz, '-infinity')
    AND answered_at < coalesce($6::timestamptz, 'infinity'))sql";

absl::StatusOr<int64_t> ArrivalAt(const ResponseIds& ids, const ListPlace& place) {
  if (place.id.empty()) return kBeforeAllArrivals;
  if (const std::optional<int64_t> arrival = ids.ArrivalOf(place.id.substr(0, kResponseIdSize)))
    return *arrival;
  return BadField("page_token", "is not from this course; start the list again");
}

// Each order is that of an index, and starts where the last page ended.
pqxx::result SelectPage(Transaction& transaction, const Course& course, const ResponseQuery& query,
                        const ListPlace& after, int64_t after_arrival, int limit) {
  const bool is_by_time = query.is_by_time || !query.filter.student_id.empty();
  const std::string sql =
      absl::StrCat("SELECT arrival,", kResponseColumns, " FROM responses WHERE course_key = $1 AND",
                   kMatchesQuery,
                   // The condition on max_score, which every row meets, admits the index by time.
                   query.filter.student_id.empty() ? " AND max_score > 0" : " AND student_id = $2",
                   query.student_ids ? " AND student_id = ANY ($10)" : " AND $10::text[] IS NULL",
                   is_by_time ? " AND (answered_at, arrival) > ($7, $8) AND $2::text IS NOT NULL"
                                " ORDER BY answered_at, arrival"
                              : " AND (student_id, answered_at, arrival) > ($2, $7, $8)"
                                " ORDER BY student_id, answered_at, arrival",
                   " LIMIT $9");
  const bool is_first = after.id.empty();
  const std::string last_student = is_first ? "" : after.id.substr(kResponseIdSize);
  return Run(transaction, sql, course.key, is_by_time ? query.filter.student_id : last_student,
             query.filter.exercise_id, query.with_voided, ToSqlTime(query.start),
             ToSqlTime(query.end), is_first ? "-infinity" : ToSqlTime(after.number), after_arrival,
             limit, query.student_ids);
}

// Collects the changes of one write after another.
class ChangeReader {
 public:
  ChangeReader(Transaction& transaction, int64_t course_key, const ResponseIds& ids, int limit)
      : transaction_(&transaction), course_key_(course_key), ids_(&ids), limit_(limit) {}

  // Starts in the write of `watermark`, after the response that has `arrival`.
  std::vector<ResponseChange> ReadFrom(int64_t watermark, int64_t arrival) && {
    // A write may have one row or millions. Doubling the number of writes keeps both the queries
    // and the rows that are read in vain few.
    constexpr int kMaxWritesAtOnce = 256;
    for (int count = 2; std::ssize(changes_) < limit_;
         count = std::min(2 * count, kMaxWritesAtOnce)) {
      const pqxx::result writes = Run(*transaction_, R"sql(
          SELECT array_agg(watermark), array_agg(stamp), max(watermark) FROM (
              SELECT watermark, stamp FROM response_writes
              WHERE course_key = $1 AND watermark >= $2 ORDER BY watermark LIMIT $3) AS writes)sql",
                                      course_key_, watermark, count);
      if (writes[0][2].is_null()) break;
      AddChangesOf(writes[0], watermark, arrival);
      watermark = writes[0][2].as<int64_t>() + 1;
      arrival = kBeforeAllArrivals;
    }
    return std::move(changes_);
  }

 private:
  void AddChangesOf(pqxx::row_ref writes, int64_t first_watermark, int64_t after_arrival) {
    const std::string sql = absl::StrCat(R"sql(
        SELECT watermark, arrival, writes.stamp > arrival AS is_corrected,)sql",
                                         kResponseColumns, R"sql(
        FROM (SELECT *, CASE WHEN watermark = $4 THEN $5::bigint ELSE -1 END AS after
              FROM unnest($2::bigint[], $3::bigint[]) AS given (watermark, stamp)) AS writes,
        LATERAL (
            (SELECT arrival, student_id, exercise_id, score, max_score, is_time_given, event_id,
                    revision, answered_at, details, choice
             FROM responses WHERE course_key = $1 AND stamp = writes.stamp AND arrival > after
             ORDER BY arrival LIMIT $6)
            UNION ALL
            (SELECT arrival, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
             FROM erased_responses WHERE course_key = $1 AND stamp = writes.stamp AND arrival > after
             ORDER BY arrival LIMIT $6)) AS changed
        ORDER BY watermark, arrival LIMIT $6)sql");
    using enum ResponseChange::Kind;
    for (const pqxx::row_ref row :
         Run(*transaction_, sql, course_key_, writes[0].view(), writes[1].view(), first_watermark,
             after_arrival, limit_ - std::ssize(changes_))) {
      const std::string id = ids_->IdOf(row["arrival"].as<int64_t>());
      ResponseChange& change = changes_.emplace_back(
          kErased, ListedResponse{.id = id, .place = {row["watermark"].as<int64_t>(), id}});
      if (row["student_id"].is_null()) continue;
      change.response.stored = ToStored(row);
      change.kind = row["is_corrected"].as<bool>() ? kRegraded : kRecorded;
      if (change.response.stored.is_voided) change.kind = kVoided;
    }
  }

  Transaction* transaction_;
  int64_t course_key_;
  const ResponseIds* ids_;
  int limit_;
  std::vector<ResponseChange> changes_;
};

}  // namespace

absl::StatusOr<ResponseList> ListResponses(Database& database, std::string_view course_id,
                                           const ResponseQuery& query, const ListPlace& after,
                                           int limit) {
  return ReadConsistently(
      database, course_id,
      [&](Transaction& transaction, const Course& course) -> absl::StatusOr<ResponseList> {
        const ResponseIds ids(transaction, course.key);
        ABSL_ASSIGN_OR_RETURN(const int64_t arrival, ArrivalAt(ids, after));
        ResponseList list{.watermark = course.watermark};
        for (const pqxx::row_ref row :
             SelectPage(transaction, course, query, after, arrival, limit)) {
          ListedResponse& listed =
              list.responses.emplace_back(ToStored(row), ids.IdOf(row["arrival"].as<int64_t>()));
          const ResponseEvent& event = listed.stored.event;
          listed.place = {event.response.time.unix_micros, listed.id + event.student_id};
        }
        return list;
      });
}

absl::StatusOr<ChangeList> ListChanges(Database& database, std::string_view course_id,
                                       int64_t since, const ListPlace& after, int limit) {
  return ReadConsistently(
      database, course_id,
      [&](Transaction& transaction, const Course& course) -> absl::StatusOr<ChangeList> {
        const ResponseIds ids(transaction, course.key);
        ABSL_ASSIGN_OR_RETURN(const int64_t arrival, ArrivalAt(ids, after));
        ABSL_RETURN_IF_ERROR(CheckWatermark(transaction, course, std::max(since, after.number)));
        return ChangeList{ChangeReader(transaction, course.key, ids, limit)
                              .ReadFrom(std::max(since + 1, after.number), arrival),
                          course.watermark};
      });
}

}  // namespace cogd::storage
