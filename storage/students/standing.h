#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/student/student.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

// The figures that students are ranked by. They are all absent for a student without answers.
struct Standing {
  static constexpr double kUnitsPerProficiency = 10'000;

  std::string student_id;
  std::optional<int64_t> answer_count;
  std::optional<int64_t> mastered_count;
  std::optional<int64_t> proficiency;  // The mean over the leaves, in those units.
  AsOf last_answer_time;
  std::vector<std::optional<int16_t>> by_node;  // Absent without answers on the concept.

  // `student` has taken those of the `attempts` that are not after `at`.
  static Standing Of(std::string student_id, const Student& student,
                     std::span<const Response> attempts, AsOf at);
};

// A query for some standings, with the columns of the table `students` up to `by_node`. It takes
// the course's key as $1, and StandingRows as $2.
inline constexpr std::string_view kGivenStandingsSql = R"sql(
    SELECT $1::bigint AS course_key, cells[1] COLLATE "C" AS student_id,
           cells[2] COLLATE "C" AS sort_key, cells[3]::bigint AS answer_count,
           cells[4]::bigint AS mastered_count, cells[5]::bigint AS proficiency,
           cells[6]::bigint AS last_answer_time, cells[7]::smallint[] AS by_node
    FROM (SELECT line::text[] AS cells FROM unnest($2::text[]) AS line OFFSET 0) AS lines)sql";
std::vector<std::string> StandingRows(std::span<const Standing> standings);

void WriteStandings(Transaction& transaction, int64_t course_key,
                    std::span<const Standing> standings);
// Of these students, deletes the rows of those who have neither answers nor a name.
void DeleteBlankStudents(Transaction& transaction, int64_t course_key,
                         const std::vector<std::string>& student_ids);

}  // namespace cogd::storage
