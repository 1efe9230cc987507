#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cogd {

// Answers with a similar predicted score.
struct CalibrationBin {
  int64_t answers = 0;
  double predicted = 0;  // The mean of their predicted scores,
  double observed = 0;   // and of their real ones.

  bool operator==(const CalibrationBin&) const = default;
};

// How a training went. Each answer is predicted from its student's other answers. If ability
// changes, a last iteration follows in which each is predicted from the earlier ones.
struct TrainingRecord {
  std::vector<double> losses;                // Log loss per answer, at each iteration.
  std::array<CalibrationBin, 10> bins = {};  // At the last one, by tenth of the predicted score.
  // How many hidden labels the inferred probabilities were calibrated on. An untypical one counts
  // as less than 1.
  double checked_labels = 0;

  bool operator==(const TrainingRecord&) const = default;
};

}  // namespace cogd
