#include "model/networks/encoder/tuning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "model/networks/tensor/adam.h"

namespace cogd {
namespace {

constexpr double kTuningEpochs = 4;
constexpr double kTuningRate = 1e-3;
constexpr double kCosineSharpness = 10;
constexpr size_t kMaxTaughtTokens = 128;  // The start of a text says what it is about.
// Embedding every leaf at each step would cost too much. An exercise is told apart from the leaves
// of its batch, and this many at random.
constexpr int64_t kRandomLeaves = 32;

// Budgets count multiplications in linear layers. All-MiniLM-L6-v2 has 10.6 million for a token.
constexpr double kMaxTuningProducts = 4e12;
constexpr double kMaxEmbeddingProducts = 2e13;
constexpr double kGpuBudgetRatio = 100;

int64_t TuningBatchSize(const Bert& bert, const Lesson& lesson) {
  constexpr int64_t kMaxStepsInEpoch = 40;
  return std::clamp<int64_t>(std::ssize(lesson.exercises) / kMaxStepsInEpoch, 16,
                             bert.device().is_cuda() ? 256 : 32);
}

std::span<const int32_t> TaughtPart(const TokenIds& text) {
  return std::span(text).first(std::min(text.size(), kMaxTaughtTokens));
}

double MeanTaughtLength(const EncodingTask& task, std::span<const int> texts) {
  double tokens = 0;
  for (const int text : texts) tokens += static_cast<double>(TaughtPart(task.texts[text]).size());
  return tokens / static_cast<double>(texts.size());
}

}  // namespace

int64_t CountTuningSteps(const Bert& bert, const EncodingTask& task) {
  const Lesson& lesson = task.lesson;
  if (lesson.exercises.empty()) return 0;
  const double per_token =
      static_cast<double>(bert.CountProducts()) / (bert.device().is_cuda() ? kGpuBudgetRatio : 1);
  double tokens = 0;
  for (const int text : task.tuned) tokens += static_cast<double>(task.texts[text].size());
  if (tokens * per_token > kMaxEmbeddingProducts) return 0;
  constexpr double kLeavesPerExercise = 2;
  const double per_exercise =
      per_token * (MeanTaughtLength(task, lesson.exercises) +
                   kLeavesPerExercise * MeanTaughtLength(task, lesson.leaves));
  const double draws = std::min(kTuningEpochs * static_cast<double>(lesson.exercises.size()),
                                kMaxTuningProducts / per_exercise);
  return std::lround(draws / static_cast<double>(TuningBatchSize(bert, lesson)));
}

Bert::Adapter TuneEncoder(const Bert& bert, const EncodingTask& task,
                          const std::function<void(double)>& report) {
  const Lesson& lesson = task.lesson;
  const int64_t steps = CountTuningSteps(bert, task);
  const int64_t size = TuningBatchSize(bert, lesson);
  std::mt19937_64 random(task.seed);
  std::vector<int> order;
  for (std::vector<int> epoch(lesson.exercises.size()); std::ssize(order) < steps * size;) {
    std::iota(epoch.begin(), epoch.end(), 0);
    std::ranges::shuffle(epoch, random);
    order.insert(order.end(), epoch.begin(), epoch.end());
  }
  Bert::Adapter adapter = bert.NewAdapter();
  for (const torch::Tensor& part : adapter) part.requires_grad_();
  Adam optimiser(adapter);
  const int64_t leaf_count = std::ssize(lesson.leaves);
  for (int64_t step = 0; step < steps; ++step) {
    const double done = static_cast<double>(step) / static_cast<double>(steps);
    report(done);
    std::vector<std::span<const int32_t>> texts;
    const torch::Tensor truth = torch::zeros({size, leaf_count});
    auto cells = truth.accessor<float, 2>();
    for (const int taught : std::span(order).subspan(step * size, size)) {
      for (const int leaf : lesson.labels[taught]) {
        cells[std::ssize(texts)][leaf] = 1 / static_cast<float>(lesson.labels[taught].size());
      }
      texts.push_back(TaughtPart(task.texts[lesson.exercises[taught]]));
    }
    const torch::Tensor chosen =
        truth.sum(0)
            .index_fill_(0, torch::randint(leaf_count, {kRandomLeaves}, torch::kLong), 1)
            .nonzero()
            .flatten();
    for (const int64_t leaf : std::span(chosen.data_ptr<int64_t>(), chosen.numel())) {
      texts.push_back(TaughtPart(task.texts[lesson.leaves[leaf]]));
    }
    const torch::Tensor embeddings = bert.Embed(texts, adapter);
    const torch::Tensor cosines = embeddings.slice(0, 0, size).mm(embeddings.slice(0, size).t());
    constexpr double kWarmUpShare = 0.1;
    optimiser.Minimise(
        torch::cross_entropy_loss(kCosineSharpness * cosines,
                                  truth.index_select(1, chosen).to(bert.device())),
        kTuningRate * std::min((done + 1 / static_cast<double>(steps)) / kWarmUpShare, 1 - done));
  }
  return adapter;
}

}  // namespace cogd
