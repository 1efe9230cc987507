#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "cli/tables/columns.h"
#include "cli/tables/table_file.h"
#include "model/course/attempt_policy.h"
#include "validation/response_details.h"

namespace cogd {

enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

// How to read what a time leaves unsaid.
struct TimeOptions {
  DateOrder date_order = DateOrder::kUnknown;
  absl::TimeZone zone = absl::UTCTimeZone();
};

// Where a sheet has the full score of each exercise.
enum class FullScores : uint8_t { kNowhere, kInHeading, kInNextColumn, kInNextHeading };

// Words in lower case, and the shares of the full score that they stand for. No share is no answer.
using ScoreWords = std::map<std::string, std::optional<double>, std::less<>>;

// Where a course's files are, and how to read them. A path is empty if the file was not given, and
// "-" for standard input.
struct CourseFiles {
  std::string responses;
  std::string labels;
  std::string concepts;
  std::string exercises;
  std::string prerequisites;
  bool has_wide_responses = false;  // The responses are a matrix of students by exercises.
  bool has_q_matrix = false;        // The labels are a matrix of exercises by concepts.
  std::string platform;             // The one that exported the responses, if any did.

  FileOptions options;
  ColumnAliases aliases;
  ColumnValues values;                        // Of the responses.
  std::vector<std::string> ignored_columns;   // Of the responses, a Q-matrix and the exercises.
  std::vector<std::string> exercise_columns;  // Of a sheet. Empty for all.
  std::vector<std::string> ignored_rows;      // Of a sheet.
  bool has_no_ids = false;  // These two are about the responses or else the Q-matrix.
  bool has_no_header = false;
  std::string exercise_prefix;
  bool has_same_exercises = false;  // A question's number means the same wherever it is used.
  TimeOptions times;

  double max_score = 1;  // For responses that give none.
  std::optional<FullScores> full_scores;
  std::string full_score_row;                           // The id of a sheet's row.
  std::map<std::string, double> full_score_by_heading;  // Of a sheet's exercises.
  ScoreWords score_words;
  std::string answer_key;  // A path.
  std::string key_row;     // The id of a sheet's row.

  std::vector<std::string> concept_separators;  // "none" keeps every cell whole.
  bool adds_concepts = false;                   // Labels may name concepts that the tree lacks.

  AttemptPolicy attempt_policy = AttemptPolicy::kAll;  // For the commands without a server.
};

// The columns that a file may call by other names.
inline std::vector<std::string_view> ColumnsWithAliases() {
  // clang-format off
  return WithDetailNames({
      "student_id", "student_name", "exercise_id", "score", "max_score", "occurred_at", "time_zone",
      "event_id", "concept_id", "parent_id", "name", "ruled_out_concept_id", "set_id", "proficiency",
      "revision", "text", "url", "status", "choices", "expected_score", "embedding", "description",
      "score_revision", "order_id", "answer", "prerequisite_id", "group_id", "group_name", "choice",
      "a", "b", "g"});
  // clang-format on
}

}  // namespace cogd
