#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"
#include "cli/files/csv_reader.h"
#include "cli/files/time_parser.h"
#include "model/course/data_set.h"
#include "validation/response_event.h"

namespace cogd {

// Reads responses one by one: the rows of a list, or the filled cells of a wide sheet.
class ResponseFile {
 public:
  static absl::StatusOr<ResponseFile> Open(const CourseFiles& files);

  // Moves to the next response; false at the end. An error means that the rest cannot be read.
  absl::StatusOr<bool> Next();
  // The caller adds the place to an error.
  absl::StatusOr<ResponseEvent> Parse();

  // The row of a list, which may say more about the response. Empty for a wide sheet.
  std::span<const std::string> Context() const {
    return std::span(rows_.cells()).first(is_wide_ ? 0 : rows_.cells().size());
  }
  const CsvReader& rows() const { return rows_; }

 private:
  ResponseFile(CsvReader rows, const CourseFiles& files);

  absl::StatusOr<ResponseEvent> ParseRow();
  absl::StatusOr<ResponseEvent> ParseCell() const;

  CsvReader rows_;
  TimeParser times_;
  double max_score_;
  bool is_wide_;
  size_t column_;  // In a wide sheet, among the matrix's columns.
};

// The data set that a server would train on after importing these responses.
absl::StatusOr<DataSet> ReadDataSet(const CourseFiles& files, const ConceptTree& tree,
                                    const LabelsByExercise& labels);

}  // namespace cogd
