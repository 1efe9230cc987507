#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/parameters/prerequisite_evidence.h"

namespace cogd {

// Answers with a similar predicted score.
struct CalibrationBin {
  int64_t answers = 0;
  double predicted = 0;  // The mean of their predicted scores,
  double observed = 0;   // and of their real ones.

  bool operator==(const CalibrationBin&) const = default;
};

// A stage that failed, and that the training went on without.
struct LeftOutStage {
  std::string stage;
  std::string cause;

  bool operator==(const LeftOutStage&) const = default;
};

// The course at the last training that started from nothing, which is when labels are inferred.
struct ColdStart {
  int64_t answers = 0;
  int64_t exercises = 0;
  uint64_t digest = 0;
  uint64_t encoder = 0;  // The hash of the one that read its texts, or 0.

  bool operator==(const ColdStart&) const = default;
};

// How a training went. Each answer is predicted from its student's other answers. If ability
// changes, a last iteration follows in which each is predicted from the earlier ones.
struct TrainingRecord {
  std::vector<double> losses;                // Log loss per answer, at each iteration.
  std::array<CalibrationBin, 10> bins = {};  // At the last one, by tenth of the predicted score.
  // How many hidden labels the inferred probabilities were calibrated on. An untypical one counts
  // as less than 1.
  double checked_labels = 0;
  // The share of a new student's variance that comes from doubt about the model's parameters.
  double doubt = 0;
  // What the fitted styles were multiplied by, and their prior variance before that.
  double style_scale = 0;
  double style_variance = 0;
  ColdStart cold_start;
  std::vector<LeftOutStage> left_out;
  EvidenceByPrerequisite prerequisites;

  bool operator==(const TrainingRecord&) const = default;
};

}  // namespace cogd
