#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/course/attempt_policy.h"
#include "model/course/reporting_scale.h"
#include "model/items/gaussian.h"
#include "model/items/step_chances.h"
#include "model/parameters/model.h"

namespace cogd {

// A student's mean score on each exercise that they answered.
struct BankAnswers {
  std::vector<Entry>
      scores;              // Of the exercises that have parameters, by their number in the model.
  int unscored_count = 0;  // Of the others.
};

// `attempts` come earliest first.
BankAnswers AnswersInBank(const Model& model, std::span<const Response> attempts,
                          AttemptPolicy policy);

// The posterior of the overall ability under a standard normal prior, by quadrature.
class AbilityPosterior {
 public:
  AbilityPosterior(const Model& model, std::span<const Entry> scores);

  Gaussian Moments() const;
  double ChanceBelow(double ability) const;

 private:
  Grid abilities_;
  Grid weights_;  // They sum to 1.
};

struct OverallScore {
  Gaussian ability;
  int answer_count = 0;
  int unscored_count = 0;
  // These two are about the scale's AllLevels. There is no level without an answer.
  std::optional<int> level;
  std::vector<double> level_chances;
};

OverallScore ScoreOverall(const Model& model, const BankAnswers& answers,
                          const ReportingScale& reporting);

}  // namespace cogd
