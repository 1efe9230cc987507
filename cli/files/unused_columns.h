#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/files/course_files.h"
#include "cli/tables/table_reader.h"

namespace cogd {

// What the headings suggest about the columns of a list of responses that are not read.
class UnusedColumns {
 public:
  UnusedColumns() = default;
  UnusedColumns(const TableReader& list, const CourseFiles& files);

  // For RowMarks: the hash of the concepts that the row names, or 0 if it names none.
  uint64_t ConceptHashOf(const TableReader& row) const;
  // Refuses a row whose unused column of full scores disagrees with the full score that is assumed.
  absl::Status CheckFullScore(const TableReader& row) const;

  // The flag that would read the order of the attempts from one of the columns, if any has it.
  const std::string& order_flag() const { return order_flag_; }

 private:
  std::vector<size_t> concept_places_;
  std::optional<size_t> full_score_place_;
  double assumed_full_score_ = 1;
  std::string order_flag_;
};

}  // namespace cogd
