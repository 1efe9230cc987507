#pragma once

#include <vector>

#include <absl/status/status.h>

#include "cli/files/sheet_columns.h"
#include "cli/tables/table_reader.h"

namespace cogd {

// Finds the columns of a sheet that sum up the others, by their headings or by their numbers,
// and those that hold full scores.
class TotalColumns {
 public:
  // `columns` must outlive this.
  explicit TotalColumns(const std::vector<ExerciseColumn>& columns);

  void Add(const TableReader& student_row);
  // An error that names such columns, if there are any. So that one run names all that are no
  // exercises, it also names those without any number, unless `has_words` as scores.
  absl::Status Refuse(bool has_words) const;

 private:
  // Whether a column has always equalled some figure of the others, and how often that was more
  // than a coincidence of zeros and ones.
  struct Agreement {
    bool is_unbroken = true;
    int telling_rows = 0;

    void Add(bool agrees, bool is_telling);
    bool IsShown() const { return is_unbroken && telling_rows >= 2; }
  };

  const std::vector<ExerciseColumn>* columns_;
  std::vector<Agreement> with_sum_;
  std::vector<Agreement> with_mean_;
  std::vector<int> text_leads_;  // How many more of a column's cells have text than a score.
  int row_count_ = 0;
};

}  // namespace cogd
