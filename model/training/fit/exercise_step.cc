#include "model/training/fit/exercise_step.h"

#include <cmath>
#include <vector>

namespace cogd {
namespace {

constexpr int kAbilityCount = 97;
constexpr double kAbilitySpacing = 0.125;
constexpr double kLowestAbility = -(kAbilityCount - 1) * kAbilitySpacing / 2;

}  // namespace

StepCounts::StepCounts(const Family& family)
    : counts_(Eigen::ArrayXXf::Zero(family.CountSteps() + 1, kAbilityCount)) {}

// Two points have the Gaussian's first three moments. Each is shared between its neighbours.
void StepCounts::Add(Gaussian ability, double score) {
  const StepPlace step(score, counts_.rows() - 1);
  const Eigen::Array2f by_step =
      Eigen::Array2d(1 - step.share_above, step.share_above).cast<float>() / 2;
  const double deviation = std::sqrt(ability.variance);
  for (const double point : {ability.mean - deviation, ability.mean + deviation}) {
    const StepPlace place(std::clamp(0.5 - point / (2 * kLowestAbility), 0.0, 1.0),
                          kAbilityCount - 1);
    const auto above = static_cast<float>(place.share_above);
    counts_.block<2, 1>(step.below, place.below) += (1 - above) * by_step;
    counts_.block<2, 1>(step.below, place.below + 1) += above * by_step;
  }
}

Quadratic<Eigen::Dynamic> StepCounts::Evidence(const ResponseCurve& curve) const {
  constexpr double kMaxLogit = 12;  // Further out, powers of the odds could overflow.
  const Jet b(curve.difficulty, kJetSize, 0);
  const Jet a(curve.discrimination, kJetSize, 1);
  std::vector<Jet> parameters(curve.family.parameters.size());
  for (int i = 0; i < std::ssize(parameters); ++i) {
    parameters[i] = exp(Jet(std::log(curve.family.parameters[i]), kJetSize, 2 + i));
  }
  const Eigen::Index size = 2 + std::ssize(parameters);
  Quadratic<Eigen::Dynamic> sum(size);
  for (int place = 0; place < kAbilityCount; ++place) {
    const double answers = counts_.col(place).sum();
    const Jet logit = (kLowestAbility + place * kAbilitySpacing) * a - b;
    if (answers == 0 || std::abs(logit.value()) > kMaxLogit) continue;
    const BySteps<Jet> chances =
        curve.family.Chances((exp(logit) + curve.guess) / (1 - curve.guess), parameters);
    for (int step = 0; step < chances.size(); ++step) {
      const double chance = chances(step).value();
      sum.Add(counts_(step, place), answers * chance,
              chances(step).derivatives().head(size) / chance);
      sum.value += counts_(step, place) * std::log(chance);
    }
  }
  return sum;
}

void StepCounts::Step(ResponseCurve& curve, const CurvePrior& prior, double longest) const {
  Quadratic<Eigen::Dynamic> evidence = Evidence(curve);
  auto parameters = Eigen::ArrayXd::Map(curve.family.parameters.data(), evidence.slope.size() - 2);
  const Gaussian own = curve.family.Prior();
  evidence.AddPrior((own.mean - parameters.log()).matrix(),
                    Eigen::VectorXd::Constant(parameters.size(), 1 / own.variance), 2);
  parameters *=
      StepCurve<2>(curve, evidence, prior, 1, longest).tail(parameters.size()).array().exp();
}

}  // namespace cogd
