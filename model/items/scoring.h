#pragma once

#include <algorithm>
#include <span>

#include "model/items/family.h"
#include "model/items/logistic.h"

// From the chance s of knowing an exercise to what its score says. One who does not know the answer
// guesses it with chance g, so it is right with chance p = g + (1 - g) s. A family shares that out
// among the steps of the score. Without one, the log-likelihood is y log p + (1 - y) log(1 - p).
namespace cogd {

// These derivatives are written out so that they can run on arrays.
template <typename Values, typename Guess, typename Score>
ScoreTerms<Values> FractionTerms(const Logistic<Values>& knowing, const Guess& guess,
                                 const Score& score) {
  constexpr float kTiny = 1e-30F;  // The chance of knowing may round to 0.
  const Values lucky = guess * (1 - knowing.chance);
  const Values right = knowing.chance + lucky;
  const Values known_share = 1 - lucky / (right + kTiny);
  return {right, (score - right) * known_share, (1 - guess) * knowing.information * known_share};
}

// They are kept finite, even when raised to the number of steps.
template <typename T>
T OddsOf(const T& chance) {
  constexpr double kMinChance = 1e-9;
  return (chance + kMinChance) / (1 - chance + kMinChance);
}

// The part of a response curve that is not about the logit, small enough to keep in bulk.
struct Scoring {
  double guess = 0;
  const Family* family = nullptr;

  // Where `knowing` is a mean over logits, a family is taken at that mean chance, and its
  // information is flattened as much as the logistic's.
  template <typename T>
  ScoreTerms<T> Terms(const Logistic<T>& knowing, double score) const {
    if (family == nullptr) return FractionTerms(knowing, guess, score);
    const ScoreTerms<T> right = FractionTerms(knowing, guess, 1.0);
    const T odds = OddsOf(right.expected);
    const ScoreTerms<T> own = family->Terms(odds, score);
    const T known_share = right.slope * (1 + odds);
    const T flattening = right.information * (1 + odds) * (1 + odds) / odds;
    return {own.expected, guess > 0 ? T(own.slope * known_share) : own.slope,
            flattening < 1 ? T(own.information * flattening) : own.information};
  }
};

// Of many answers at once. `losses`, unless null, gets minus their log-likelihoods.
inline ScoreTerms<Eigen::ArrayXf> TermsOfEach(std::span<const Scoring> scorings,
                                              const Logistic<Eigen::ArrayXf>& knowing,
                                              const Eigen::ArrayXf& scores,
                                              Eigen::ArrayXf* losses = nullptr) {
  Eigen::ArrayXf guesses(scores.size());
  std::ranges::transform(scorings, guesses.begin(), &Scoring::guess);
  ScoreTerms<Eigen::ArrayXf> terms = FractionTerms(knowing, guesses, scores);
  if (losses != nullptr) *losses = LogLoss(scores, terms.expected);
  for (int i = 0; i < scores.size(); ++i) {
    if (scorings[i].family == nullptr) continue;
    if (losses != nullptr) {
      (*losses)(i) = static_cast<float>(
          -scorings[i].family->LogLikelihood(OddsOf<double>(terms.expected(i)), scores(i)));
    }
    const ScoreTerms<double> own =
        scorings[i].Terms<double>({knowing.chance(i), knowing.information(i)}, scores(i));
    terms.expected(i) = static_cast<float>(own.expected);
    terms.slope(i) = static_cast<float>(own.slope);
    terms.information(i) = static_cast<float>(own.information);
  }
  return terms;
}

// κ keeps a variance positive only for as much information as the logistic has. An answer that has
// an `excess` over that counts by this in place of κ.
template <typename Values>
Values Damped(const Values& kappa, const Values& variance, const Values& excess) {
  return kappa / (1 + kappa * kappa * variance * excess);
}

// What a score says about a Gaussian logit z: its terms at κ E[z], by E[z]. Anything that has the
// covariance c with z gains c times the slope in its mean, and loses c² times the information of
// its variance.
template <typename T>
ScoreTerms<T> InnovationOf(Scoring scoring, const BasicGaussian<T>& logit, double score) {
  const T kappa = Kappa(logit.variance);
  const Logistic<T> knowing = LogisticAt<T>(kappa * logit.mean);
  const ScoreTerms<T> terms = scoring.Terms(knowing, score);
  const T excess = terms.information - knowing.information;
  const T scale = excess > 0 ? Damped(kappa, logit.variance, excess) : kappa;
  // One Newton step overshoots on a score far from those that were expected.
  constexpr double kMaxLogitStep = 2;
  using std::abs;
  T slope = scale * terms.slope;
  const T step = abs(slope) * logit.variance;
  const T longest =
      kappa * logit.variance > kMaxLogitStep ? T(kappa * logit.variance) : T(kMaxLogitStep);
  if (step > longest) slope *= longest / step;
  return {terms.expected, slope, scale * kappa * terms.information};
}

}  // namespace cogd
