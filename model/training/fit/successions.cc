#include "model/training/fit/successions.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "model/items/logistic.h"

namespace cogd {
namespace {

struct SuccessionPass {
  std::vector<Gaussian> offsets;  // By succession.
  std::vector<float> logits;      // By example.
  double loss = 0;
};

SuccessionPass FollowOffsets(std::span<const int> successions, int count, double prior_variance,
                             const CorrectorExamples& examples) {
  SuccessionPass pass{std::vector<Gaussian>(count, {0, prior_variance})};
  for (size_t i = 0; i < successions.size(); ++i) {
    Gaussian& offset = pass.offsets[successions[i]];
    const double logit = examples.inputs[i](0) + offset.mean;
    const auto [chance, information] = LogisticAt(logit);
    pass.logits.push_back(static_cast<float>(logit));
    pass.loss += LogLoss(double{examples.scores[i]}, chance);
    offset.variance /= 1 + offset.variance * information;
    offset.mean += offset.variance * (examples.scores[i] - chance);
  }
  return pass;
}

}  // namespace

std::vector<Corrector::Succession> FitSuccessions(std::span<const uint64_t> keys,
                                                  CorrectorExamples& examples) {
  constexpr double kMinGainShare = 0.002;
  constexpr double kMinGain = 5;  // In nats.
  std::unordered_map<uint64_t, int> numbers;
  std::vector<int> successions;
  successions.reserve(keys.size());
  for (const uint64_t key : keys) {
    successions.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  const auto count = static_cast<int>(numbers.size());
  SuccessionPass best = FollowOffsets(successions, count, 0, examples);
  const double enough = best.loss - std::max(kMinGain, kMinGainShare * best.loss);
  for (const double variance : {0.03, 0.1, 0.3}) {
    SuccessionPass pass = FollowOffsets(successions, count, variance, examples);
    if (pass.loss >= best.loss) break;
    best = std::move(pass);
  }
  if (best.loss > enough) return {};

  for (size_t i = 0; i < keys.size(); ++i) examples.inputs[i](0) = best.logits[i];
  std::vector<Corrector::Succession> fitted;
  fitted.reserve(count);
  for (const auto& [key, number] : numbers) {
    fitted.push_back({key, static_cast<float>(best.offsets[number].mean)});
  }
  std::ranges::sort(fitted, {}, &Corrector::Succession::key);
  return fitted;
}

}  // namespace cogd
