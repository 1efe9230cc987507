#pragma once

#include <algorithm>

#include "model/items/discrimination_prior.h"
#include "model/items/quadratic.h"
#include "model/items/response_curve.h"

// The step on an exercise's parameters, whether ability stands still or changes.
namespace cogd {

// An exercise's b, a, carry-over and v. Where ability stands still, only the first two are fitted.
inline constexpr int kCurveSize = 3 + kStyleCount;
using CurveVector = Eigen::Matrix<double, kCurveSize, 1>;

inline CurveVector ParametersOf(const ResponseCurve& curve) {
  CurveVector parameters;
  parameters << curve.difficulty, curve.discrimination, curve.carry_over,
      Eigen::Matrix<double, kStyleCount, 1>::Map(curve.style.data());
  return parameters;
}

struct CurvePrior {
  CurvePrior(Gaussian difficulty, const DiscriminationPrior& discrimination)
      : bounds(discrimination) {
    means.head<2>() << difficulty.mean, discrimination.mean;
    precisions.head<2>() << 1 / difficulty.variance, 1 / discrimination.variance;
  }

  CurveVector means = CurveVector::Zero();
  CurveVector precisions = CurveVector::Zero();
  DiscriminationPrior bounds;
};

// Takes a share of a Newton step on the curve's first `Fitted` parameters, and returns it.
// `evidence` is around them, and may go on with others that come with their own prior.
template <int Fitted, int Size>
Quadratic<Size>::Vector StepCurve(ResponseCurve& curve, Quadratic<Size> evidence,
                                  const CurvePrior& prior, double share, double longest) {
  CurveVector parameters = ParametersOf(curve);
  evidence.AddPrior((prior.means - parameters).head<Fitted>(), prior.precisions.head<Fitted>());
  if (curve.is_anchored) {
    evidence.slope.template head<2>().setZero();
    evidence.information.template topRows<2>().setIdentity();
    evidence.information.template leftCols<2>().setIdentity();
  }
  const typename Quadratic<Size>::Vector step = share * evidence.NewtonStep(longest / share);
  parameters.head<Fitted>() += step.template head<Fitted>();
  curve.carry_over = parameters(2);
  std::ranges::copy(parameters.tail<kStyleCount>(), curve.style.begin());
  if (curve.is_anchored) return step;
  curve.difficulty = parameters(0);
  curve.discrimination = std::clamp(parameters(1), prior.bounds.min, prior.bounds.max);
  curve.difficulty_variance = 1 / evidence.information(0, 0);
  return step;
}

// For an exercise with a family: how many answers had each step of the score, by the ability that
// gave them (Bock and Aitkin, 1981). The likelihood then costs the same however many there are.
class StepCounts {
 public:
  StepCounts() = default;
  explicit StepCounts(const Family& family);

  // `ability` is the posterior of r · θ, with this answer in it.
  void Add(Gaussian ability, double score);
  // By b, a and the logarithms of the family's parameters.
  Quadratic<Eigen::Dynamic> Evidence(const ResponseCurve& curve) const;
  // One step on all of those.
  void Step(ResponseCurve& curve, const CurvePrior& prior, double longest) const;

 private:
  Eigen::ArrayXXf counts_;  // [steps, abilities]
};

}  // namespace cogd
