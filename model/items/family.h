#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include <Eigen/Core>

#include "model/items/dual.h"
#include "model/items/gaussian.h"

// A family says how likely each step of an exercise's score is, given the odds of a right answer.
// partial_credit.h shows what one must have, and family.cc lists them. All else is derived.
namespace cogd {

// Steps divide the scores from 0 to 1 evenly. There is a number for each, and one for a score of 0.
inline constexpr int kMaxScoreSteps = 20;
template <typename T>
using BySteps = Eigen::Array<T, Eigen::Dynamic, 1, Eigen::ColMajor, kMaxScoreSteps + 1>;

// How many answers an exercise has with each score, in hundredths.
using ScoreCounts = std::map<int, int64_t>;

// What a score y, from 0 to 1, says about a logit. `Values` is a number or an array.
template <typename Values>
struct ScoreTerms {
  Values expected;     // E[y]
  Values slope;        // Of the log-likelihood.
  Values information;  // The mean over all scores of minus its second derivative.
};

// One exercise's family. Without one, a score is a fraction of a right answer.
struct Family {
  std::string_view name;           // Empty, or the kName of a family.
  std::vector<double> parameters;  // All are positive.

  // The first family that suits an exercise's scores, if any, with parameters to start from.
  static Family For(const ScoreCounts& counts);
  // Throws std::runtime_error unless there is such a family and it takes these parameters.
  static Family Named(std::string_view name, std::vector<double> parameters);

  explicit operator bool() const { return !name.empty(); }
  bool operator==(const Family&) const = default;

  // For a double or a Jet. A score between two steps counts in part as each.
  template <typename T>
  ScoreTerms<T> Terms(const T& odds, double score) const;
  double LogLikelihood(double odds, double score) const;

  // The chance of each step, with `trial` in place of the parameters.
  BySteps<Jet> Chances(const Jet& odds, std::span<const Jet> trial) const;
  // Of the logarithm of each parameter.
  Gaussian Prior() const;
  // The number of steps.
  int CountSteps() const;
};

// Where a score lies among so many steps.
struct StepPlace {
  StepPlace(double score, Eigen::Index steps)
      : below(std::min(static_cast<Eigen::Index>(score * static_cast<double>(steps)), steps - 1)),
        share_above(score * static_cast<double>(steps) - static_cast<double>(below)) {}

  Eigen::Index below;
  double share_above;
};

}  // namespace cogd
