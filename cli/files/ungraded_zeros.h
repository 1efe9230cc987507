#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "cli/files/account.h"
#include "cli/files/sheet_columns.h"
#include "cli/tables/table_reader.h"

namespace cogd {

// For a sheet that gives 0 points to an answer that nobody has graded yet. Such an answer is not
// among those that the row counts as wrong.
class UngradedZeros {
 public:
  // `wrong_count` is the heading of that count. `sheet` and `columns` must outlive this.
  UngradedZeros(const TableReader& sheet, const std::vector<ExerciseColumn>& columns,
                std::string_view wrong_count);

  // Refuses the sheet's row if it has more zeros than wrong answers.
  absl::Status CheckRow();
  // Names the questions on which nobody has any points.
  void Warn(Account& account) const;

 private:
  const TableReader* sheet_;
  const std::vector<ExerciseColumn>* columns_;
  std::optional<size_t> count_place_;
  std::vector<bool> has_zeros_;  // These two are by column.
  std::vector<bool> has_points_;
};

}  // namespace cogd
