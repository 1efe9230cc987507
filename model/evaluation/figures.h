#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/course/labels.h"
#include "model/evaluation/fit_results.h"
#include "model/evaluation/folds.h"

namespace cogd {

// By student id: the proficiency that a simulation gave them in some leaves.
using TrueProficiency = std::map<std::string, std::vector<ConceptWeight>, std::less<>>;

struct Outcome {
  double estimate;
  double score;
};

// Both are NaN if there is nothing to measure. Auc sorts the outcomes by estimate.
double Auc(std::vector<Outcome>& outcomes);
double Rmse(std::span<const Outcome> outcomes);

// How good results are. A figure is NaN if there is nothing to measure it on.
struct Figures {
  // Of the predictions of held-out answers.
  double auc;
  double accuracy;
  double rmse;
  double calibration_error;  // The mean of |predicted - actual| over ten bins of equal count.
  // The degree of agreement: of two students of whom one got an exercise right, how often that one
  // has the higher proficiency in its concept. A tie counts half. It is a mean over concepts.
  double doa;           // Over all answers, as in the DCD paper.
  double doa_held_out;  // Memorising cannot raise this one.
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

// Of the values that are not NaN. What too few of them cannot tell is NaN.
Spread SpreadOf(std::vector<double> values);

}  // namespace cogd
