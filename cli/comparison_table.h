#pragma once

#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/table_writer.h"
#include "model/evaluation/figures.h"

namespace cogd {

// One model at one share of labels: a row of `cogd evaluate`.
struct Trial {
  std::string model;
  std::string ablation;
  double label_share;
  std::vector<Figures> figures;  // By fold.
  std::vector<double> seconds;   // By fold.
};

// For programs, each figure has a column for its mean and one for its standard deviation. For
// people they share a cell, and a figure that no trial has is left out.
absl::Status PrintComparison(std::ostream& out, Format format, std::span<const Trial> trials);

}  // namespace cogd
