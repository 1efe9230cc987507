#include "model/items/step_chances.h"

namespace cogd {

template <int Size>
StepChances<Size>::StepChances(const IrtParameters& parameters, const Values& abilities)
    : discrimination_(static_cast<float>(parameters.discrimination)),
      chances_(Size, parameters.step_count() + 1) {
  constexpr float kLeastLogit = -30;  // Products of smaller chances would be denormal, and slow.
  Values logit = Values::Zero();
  Values highest = logit;
  chances_.col(0) = logit;
  for (int step = 1; step <= steps(); ++step) {
    logit += discrimination_ * (abilities - static_cast<float>(parameters.steps[step - 1]));
    chances_.col(step) = logit;
    highest = highest.max(logit);
  }
  Values total = Values::Zero();
  for (auto chance : chances_.colwise())
    total += chance = (chance - highest).max(kLeastLogit).exp();
  for (auto chance : chances_.colwise()) chance /= total;
  if (parameters.guessing == 0) return;
  const Values lucky = static_cast<float>(parameters.guessing) * chances_.col(0);
  known_share_ = chances_.col(1) / (chances_.col(1) + lucky);
  chances_.col(0) -= lucky;
  chances_.col(1) += lucky;
}

template <int Size>
auto StepChances<Size>::Mean() const -> Values {
  Values mean = Values::Zero();
  for (int step = 1; step <= steps(); ++step) mean += static_cast<float>(step) * chances_.col(step);
  return mean;
}

template <int Size>
auto StepChances<Size>::Variance() const -> Values {
  const Values mean = Mean();
  Values variance = Values::Zero();
  for (int step = 0; step <= steps(); ++step) {
    variance += (static_cast<float>(step) - mean).square() * chances_.col(step);
  }
  return variance;
}

template <int Size>
auto StepChances<Size>::LogLikelihood(float score) const -> Values {
  Values sum = Values::Zero();
  ForEachStepOf(score, steps(),
                [&](int step, float weight) { sum += weight * chances_.col(step).log(); });
  return sum;
}

template <int Size>
auto StepChances<Size>::Slope(const Values& scores) const -> Values {
  return discrimination_ * known_share_ * (scores * static_cast<float>(steps()) - Mean());
}

template <int Size>
auto StepChances<Size>::Information() const -> Values {
  return (discrimination_ * known_share_).square() * Variance();
}

template class StepChances<kGridSize>;
template class StepChances<kFewAbilities>;

}  // namespace cogd
