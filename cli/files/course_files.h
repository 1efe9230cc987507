#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/course/attempt_policy.h"

namespace cogd {

// Maps cogd's name for a column to the name that a file uses.
using ColumnAliases = std::multimap<std::string, std::string, std::less<>>;

enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

// Where a course's files are, and how to read them. A path is empty if the file was not given, and
// "-" for standard input.
struct CourseFiles {
  std::string responses;
  std::string labels;
  std::string concepts;
  std::string exercises;
  bool has_wide_responses = false;  // The responses are a matrix of students by exercises.
  bool has_q_matrix = false;        // The labels are a matrix of exercises by concepts.

  ColumnAliases aliases;
  std::vector<std::string>
      ignored_columns;  // Columns of a matrix's file that are no part of the matrix.
  DateOrder date_order = DateOrder::kUnknown;
  double max_score = 1;                                  // For responses that give none.
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;  // For the commands without a server.
};

}  // namespace cogd
