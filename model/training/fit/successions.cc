#include "model/training/fit/successions.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "model/items/logistic.h"

namespace cogd {
namespace {

struct SuccessionPass {
  std::vector<Gaussian> offsets;  // By succession.
  Eigen::ArrayXf logits;          // By answer.
  double loss = 0;
};

double LossOfLogits(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& logits) {
  return LogLoss(scores, LogisticAt(logits).chance).cast<double>().sum();
}

SuccessionPass FollowOffsets(std::span<const int> successions, int count, double prior_variance,
                             const Eigen::ArrayXf& scores, const Eigen::ArrayXf& logits) {
  SuccessionPass pass{std::vector<Gaussian>(count, {0, prior_variance}), logits};
  for (int i = 0; i < scores.size(); ++i) {
    Gaussian& offset = pass.offsets[successions[i]];
    pass.logits(i) += static_cast<float>(offset.mean);
    const auto [chance, information] = LogisticAt<double>(pass.logits(i));
    offset.variance /= 1 + offset.variance * information;
    offset.mean += offset.variance * (scores(i) - chance);
  }
  pass.loss = LossOfLogits(scores, pass.logits);
  return pass;
}

}  // namespace

std::vector<Corrector::Succession> FitSuccessions(std::span<const uint64_t> keys,
                                                  const Eigen::ArrayXf& scores,
                                                  Eigen::ArrayXf& logits) {
  constexpr double kMinGainShare = 0.002;
  constexpr double kMinGain = 5;  // In nats.
  std::unordered_map<uint64_t, int> numbers;
  std::vector<int> successions;
  successions.reserve(keys.size());
  for (const uint64_t key : keys) {
    successions.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  const auto count = static_cast<int>(numbers.size());
  constexpr std::array kVariances = {0.03, 0.1, 0.3};
  std::array<SuccessionPass, kVariances.size()> passes;
#pragma omp parallel for
  for (size_t i = 0; i < passes.size(); ++i) {
    passes[i] = FollowOffsets(successions, count, kVariances[i], scores, logits);
  }
  SuccessionPass& best = *std::ranges::min_element(passes, {}, &SuccessionPass::loss);
  const double loss = LossOfLogits(scores, logits);
  if (loss - best.loss < std::max(kMinGain, kMinGainShare * loss)) return {};

  logits = std::move(best.logits);
  std::vector<Corrector::Succession> fitted;
  fitted.reserve(count);
  for (const auto& [key, number] : numbers) {
    fitted.push_back({key, static_cast<float>(best.offsets[number].mean)});
  }
  std::ranges::sort(fitted, {}, &Corrector::Succession::key);
  return fitted;
}

}  // namespace cogd
