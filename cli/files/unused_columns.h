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

// Hashes of a row's unused cells, which tell another attempt from another copy of one.
struct RowMarks {
  uint64_t occasion = 0;  // Of the cells that seem to count or to time the attempts.
  uint64_t whole = 0;     // Of all of them. It is 0 if there are none.
};

// What the headings suggest about the columns of a list of responses that are not read.
class UnusedColumns {
 public:
  UnusedColumns() = default;
  UnusedColumns(const TableReader& list, const CourseFiles& files);

  RowMarks MarksOf(const TableReader& row) const;
  // Refuses a row whose unused column of full scores disagrees with the full score that is assumed.
  absl::Status CheckFullScore(const TableReader& row) const;

  bool has_concepts() const { return has_concepts_; }
  // The flag that would read the order of the attempts from one of the columns, if any has it.
  const std::string& order_flag() const { return order_flag_; }

 private:
  std::vector<size_t> places_;
  std::vector<size_t> occasion_places_;
  std::optional<size_t> full_score_place_;
  double assumed_full_score_ = 1;
  bool has_concepts_ = false;
  std::string order_flag_;
};

}  // namespace cogd
