#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_cat.h>

// Queries for the ids of students, each id once. They take the course's key as $1.
namespace cogd::storage {

// Also those whose responses are all voided. It hops through the index from one to the next.
inline constexpr std::string_view kEveryStudentSql = R"sql(
    WITH RECURSIVE hops (id) AS (
        SELECT min(student_id) FROM responses WHERE course_key = $1
        UNION ALL
        SELECT (SELECT min(student_id) FROM responses WHERE course_key = $1 AND student_id > id)
        FROM hops WHERE id IS NOT NULL)
    SELECT id FROM hops WHERE id IS NOT NULL)sql";

// Those with a response that was last written after one watermark and up to another. Both are SQL.
inline std::string ChangedStudentsSql(std::string_view after, std::string_view last) {
  return absl::StrCat(R"sql(
      SELECT DISTINCT student_id FROM response_writes writes, LATERAL (
          SELECT student_id FROM responses
          WHERE course_key = $1 AND stamp = writes.stamp ORDER BY arrival) changed
      WHERE course_key = $1 AND watermark > )sql",
                      after, " AND watermark <= ", last);
}

}  // namespace cogd::storage
