#pragma once

#include <ostream>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "cli/output/table_writer.h"
#include "model/evaluation/figures.h"

namespace cogd {

// Figures that were measured on several folds.
//
// For programs, each figure has a column for its mean and one, NAME_sd, for its standard deviation.
// For people they share a cell, and a figure that no row has is left out.
class SpreadTable {
 public:
  struct Figure {
    std::string_view name;
    int decimals = 4;
  };

  // The column `folds` follows the keys. All text must outlive this.
  SpreadTable(ColumnNames keys, std::vector<Figure> figures);

  // Each fold has a value for each figure.
  void Add(std::vector<Cell> keys, std::span<const std::vector<double>> folds);
  absl::Status Print(std::ostream& out, Format format) const;

 private:
  struct Row {
    std::vector<Cell> keys;
    std::vector<Spread> spreads;
  };

  absl::Status PrintForPeople(std::ostream& out) const;

  ColumnNames keys_;
  std::vector<Figure> figures_;
  std::vector<Row> rows_;
};

}  // namespace cogd
