#pragma once

#include <Eigen/Core>

#include "model/items/response_curve.h"
#include "model/parameters/population.h"

namespace cogd {

// What all of a student's answers bear on: the factors of θ, followed by the styles.
inline constexpr int kTraitCount = kFactorCount + kStyleCount;
template <typename T>
using Traits = Eigen::Matrix<T, kTraitCount, 1>;

// A summary of some of a student's answers. Scores are stretched to run from -1 to 1.
struct RecentResults {
  float count = 0;
  float successes = 0;
  float last = 0;
  float second_last = 0;
  float quick_mean = 0;  // Of about the last three scores.
  float slow_mean = 0;   // Of about the last sixteen.
  float last_error = 0;  // How far the last score lay above its prediction.
  float mean_error = 0;  // Of about the last seven.

  void Add(double score, double error) {
    count += 1;
    successes += static_cast<float>(score);
    second_last = last;
    last = static_cast<float>(2 * score - 1);
    quick_mean += 0.3F * (last - quick_mean);
    slow_mean += 0.06F * (last - slow_mean);
    last_error = static_cast<float>(error);
    mean_error += 0.15F * (last_error - mean_error);
  }
};

// How long ago something was last practised, as logarithms of 1 plus the amount. All are 0 if it
// never was.
template <typename T>
struct Gap {
  double answers = 0;
  T pause = 0;    // In units of Rates::short_pause.
  T absence = 0;  // In units of Rates::long_pause.
};

// What a Filter expects of the next answer, and what that rests on.
template <typename T>
struct BasicForecast {
  const ResponseCurve* curve = nullptr;
  const ResponseCurve* last_curve = nullptr;  // Of the last answer, or `curve` if there is none.
  BasicGaussian<T> logit;

  // The logit's slope by the traits, and the parts of its variance and mean that they cause.
  Traits<T> direction = Traits<T>::Zero();
  T shared_variance = 0;
  T shared_mean = 0;

  // From here on it is for the corrector and the fit of exercises, and has no derivatives.
  // These are the parts of the ability on the exercise. Those of its concepts are averaged by
  // relevance.
  double drift = 0;
  double form = 0;
  double lasting = 0;
  double fresh = 0;
  Gaussian memory;
  double style = 0;     // v · φ, which is added to the logit.
  double carried = 0;   // What the last answer adds to the logit.
  double practice = 0;  // The logarithm that the rate of learning multiplies.

  Gap<double> concept_gap;
  Gap<double> exercise_gap;
  double pause = 0;          // Seconds since the last answer,
  double last_pause = 0;     // and before that one.
  double exercise_span = 0;  // Seconds from the first attempt at the exercise to the last.

  RecentResults overall;
  RecentResults in_concept;  // The most relevant one.
  RecentResults at_exercise;

  // The logit of the expected score.
  T ScoreLogit() const {
    using std::log;
    const T moderated = Kappa(logit.variance) * logit.mean;
    if (curve->guess == 0 && !curve->family) return moderated;
    return log(OddsOf(curve->scoring().Terms(LogisticAt(moderated), 0).expected));
  }
};
using Forecast = BasicForecast<double>;

}  // namespace cogd
