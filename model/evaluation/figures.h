#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/course/labels.h"
#include "model/evaluation/fit_results.h"
#include "model/evaluation/folds.h"
#include "model/evaluation/mean.h"

namespace cogd {

// The proficiency that a simulation gave a student in one leaf.
struct TrueValue {
  int leaf;
  double proficiency;
  AsOf at;
};
using TrueProficiency = std::map<std::string, std::vector<TrueValue>, std::less<>>;  // By student.

struct Outcome {
  double estimate;
  double score;
};

// All are NaN if there is nothing to measure. The first two sort the outcomes by estimate.
double Auc(std::vector<Outcome>& outcomes);
// The mean of |predicted - actual| over bins of equal count.
double CalibrationError(std::vector<Outcome>& outcomes, size_t bins);
double Rmse(std::span<const Outcome> outcomes);

// How well held-out answers are predicted. Here and below, a figure is NaN if there is nothing to
// measure it on.
struct PredictionFigures {
  double auc;
  double accuracy;
  double rmse;
  double calibration_error;  // Over ten bins.
};

PredictionFigures MeasurePredictions(std::vector<Outcome> outcomes);

// Compares diagnoses with the true proficiency.
class ProficiencyErrors {
 public:
  void Add(const Proficiency& found, double truth);
  void Add(const ProficiencyErrors& other);
  double Rmse() const { return std::sqrt(squared_error_.value()); }
  // How often the 90% interval holds the truth.
  double Coverage() const { return coverage_.value(); }

 private:
  Mean squared_error_;
  Mean coverage_;
};

struct Figures : PredictionFigures {
  // The degree of agreement: of two students of whom one got an exercise right, how often that one
  // has the higher proficiency in its concept. A tie counts half. It is a mean over concepts.
  double doa;           // Over all answers, as in the DCD paper.
  double doa_held_out;  // Over held-out answers, so memorising cannot raise it.
  // The share of exercises with hidden labels that have a true concept among the likeliest.
  double hit_rate_at_1;
  double hit_rate_at_2;
  // Against the true proficiency.
  double proficiency_rmse;
  double coverage;  // How often the 90% interval holds it.
};

Figures Measure(const FitResults& results, const Fold& fold, const LabelsByExercise& true_labels,
                const TrueProficiency& true_proficiency);

struct Spread {
  double mean;
  double deviation;  // The sample's standard deviation.
};

// Skips the values that are NaN. The mean is NaN if none is left, and the deviation if one is.
Spread SpreadOf(std::vector<double> values);

}  // namespace cogd
