#pragma once

#include "model/items/logistic.h"

// The likelihood of a score when a student who does not know the answer guesses it with chance g:
//
//   chance       p = g + (1 - g) s        s = σ(z)
//   slope        (y - p) s / p
//   information  (1 - g) s (1 - s) s / p  the mean over both scores of minus the second derivative
//
// With g = 0 it is the logistic likelihood.
namespace cogd {

template <typename Values>
struct GuessingLikelihood {
  Values chance;
  Values known_share;  // s / p: of right answers, the share that were not guessed.
  Values information;

  template <typename Score>
  Values Slope(Score score) const {
    return (score - chance) * known_share;
  }
};

template <typename Values, typename Guess>
GuessingLikelihood<Values> WithGuessing(const Likelihood<Values>& knowing, const Guess& guess) {
  constexpr float kTiny = 1e-30F;  // The chance of knowing may round to 0.
  const Values lucky = guess * (1 - knowing.chance);
  const Values known_share = 1 - lucky / (knowing.chance + lucky + kTiny);
  return {knowing.chance + lucky, known_share, (1 - guess) * knowing.information * known_share};
}

// The logit of the chance of a right answer, from the logit of knowing it.
inline double LogitWithGuessing(double logit, double guess) {
  // The odds are (eᶻ + g) / (1 - g). Beyond this logit, g is lost in rounding.
  constexpr double kMaxLogit = 40;
  if (guess == 0) return logit;
  return (logit > kMaxLogit ? logit : std::log(std::exp(logit) + guess)) - std::log1p(-guess);
}

// What a score says about a Gaussian logit z: the slope and the information of its likelihood at
// κ E[z], by E[z]. Anything that has the covariance c with z gains c times the slope in its mean,
// and loses c² times the information of its variance.
struct Innovation {
  double slope;
  double information;
};

inline Innovation InnovationOf(Gaussian logit, double score, double guess) {
  const double kappa = Kappa(logit.variance);
  const auto likelihood = WithGuessing(LikelihoodAt(kappa * logit.mean), guess);
  return {kappa * likelihood.Slope(score), kappa * kappa * likelihood.information};
}

}  // namespace cogd
