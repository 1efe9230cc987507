#pragma once

#include <cmath>

#include <Eigen/Core>

#include "model/course/irt_parameters.h"
#include "model/items/family.h"

// The curves of a bank's exercises, at several overall abilities at once.
namespace cogd {

template <int Size>
using AtAbilities = Eigen::Array<float, Size, 1>;
// The two sizes in use: for quadrature, and for what needs only the nearest abilities.
inline constexpr int kGridSize = 48;
inline constexpr int kFewAbilities = 4;
using Grid = AtAbilities<kGridSize>;
using FewAbilities = AtAbilities<kFewAbilities>;

// Gauss-Hermite quadrature over a standard normal distribution.
inline FewAbilities NormalNodes() { return {-2.3344142F, -0.7419638F, 0.7419638F, 2.3344142F}; }
inline FewAbilities NormalWeights() { return {0.0458759F, 0.4541241F, 0.4541241F, 0.0458759F}; }

// Calls `take(step, weight)` for the step that a score is on, or for the two that it lies between.
template <typename Take>
void ForEachStepOf(float score, int steps, const Take& take) {
  constexpr float kRounding = 0.02F;  // Two thirds may be written as 0.67.
  const float place = score * static_cast<float>(steps);
  const auto below = static_cast<int>(place + kRounding);
  const float share_above = place - static_cast<float>(below);
  if (share_above < kRounding) return take(below, 1.0F);
  take(below, 1 - share_above);
  take(below + 1, share_above);
}

// How likely each step of an exercise's score is.
template <int Size>
class StepChances {
 public:
  using Values = AtAbilities<Size>;
  using Table =
      Eigen::Array<float, Size, Eigen::Dynamic, Eigen::ColMajor, Size, kMaxScoreSteps + 1>;

  StepChances(const IrtParameters& parameters, const Values& abilities);

  int steps() const { return static_cast<int>(chances_.cols()) - 1; }
  const Table& by_step() const { return chances_; }
  // The share of right answers that are no lucky guess.
  const Values& known_share() const { return known_share_; }

  // Of the number of steps.
  Values Mean() const;
  Values Variance() const;
  // Of a score from 0 to 1. The slope and the information are by the ability.
  Values LogLikelihood(float score) const;
  Values Slope(const Values& scores) const;
  Values Information() const;

 private:
  float discrimination_;
  Table chances_;
  Values known_share_ = Values::Ones();
};

extern template class StepChances<kGridSize>;
extern template class StepChances<kFewAbilities>;

}  // namespace cogd
