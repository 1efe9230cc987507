#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/course/attempt_policy.h"

namespace cogd {

// From our name for a column to the one in a file.
using ColumnAliases = std::multimap<std::string, std::string, std::less<>>;

enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

// Where a course's files are, and how to read them. A path is empty if the file was not given, and
// "-" for standard input.
struct CourseFiles {
  std::string responses;
  std::string labels;
  std::string concepts;
  bool has_wide_responses = false;  // Students by exercises.
  bool has_q_matrix = false;        // The labels are exercises by concepts.

  ColumnAliases aliases;
  std::vector<std::string> ignored_columns;  // Of a matrix.
  DateOrder date_order = DateOrder::kUnknown;
  double max_score = 1;                                  // Where a response gives none.
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;  // Without a server.
};

}  // namespace cogd
