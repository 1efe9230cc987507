#include "model/training/label_sources/ridge.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "model/course/vectorised.h"

namespace cogd {
namespace {

// Targets are solved this many at a time, so that their sums stay in the processor's registers.
constexpr int kWidth = 32;
struct alignas(64) Block {
  std::array<float, kWidth> lanes = {};
};

COGD_VECTORISED
Block Multiply(std::span<const Entry> row, const Block* weights) {
  Block sum;
  for (const auto& [column, value] : row) {
#pragma GCC unroll 32
    for (int lane = 0; lane < kWidth; ++lane)
      sum.lanes[lane] += value * weights[column].lanes[lane];
  }
  return sum;
}

COGD_VECTORISED
void AddTo(Block* __restrict weights, std::span<const Entry> row, const Block& step) {
  const Block own = step;
  for (const auto [column, value] : row) {
#pragma GCC unroll 32
    for (int lane = 0; lane < kWidth; ++lane)
      weights[column].lanes[lane] += value * own.lanes[lane];
  }
}

std::vector<Block> TargetsFrom(int first, const SparseRows& targets) {
  std::vector<Block> blocks(targets.row_count());
  for (int example = 0; example < targets.row_count(); ++example) {
    for (const auto& [target, value] : targets.Row(example)) {
      if (target >= first && target < first + kWidth) blocks[example].lanes[target - first] = value;
    }
  }
  return blocks;
}

// The rows of the examples and of the documents. A column that no example has gets no weight, so
// leaving it out saves time and changes nothing.
struct Problem {
  Problem(const Features& features, std::span<const int> wanted, const Examples& known) {
    std::vector<int> places(features.column_count, -1);
    for (const int document : known.documents) {
      for (const auto& [column, value] : features.rows.Row(document)) {
        if (places[column] < 0) places[column] = column_count++;
        examples.entries.push_back({places[column], value});
      }
      examples.starts.push_back(std::ssize(examples.entries));
    }
    for (const int document : wanted) {
      for (const auto& [column, value] : features.rows.Row(document)) {
        if (places[column] >= 0) documents.entries.push_back({places[column], value});
      }
      documents.starts.push_back(std::ssize(documents.entries));
    }
  }

  SparseRows examples;
  SparseRows documents;
  int column_count = 0;
};

// `fit(examples, targets, weights)` finds the weights for one block of targets.
template <typename Fit>
void Predict(const Problem& problem, std::span<const int> documents, const Examples& examples,
             const Fit& fit, const TakePredictions& take) {
#pragma omp parallel
  {
    std::vector<Block> weights;
    std::vector<Block> predictions;
#pragma omp for schedule(dynamic)
    for (int first = 0; first < examples.target_count; first += kWidth) {
      weights.assign(problem.column_count, {});
      fit(problem.examples, TargetsFrom(first, examples.targets), weights.data());
      predictions.resize(documents.size());
      for (int row = 0; row < std::ssize(documents); ++row) {
        predictions[row] = Multiply(problem.documents.Row(row), weights.data());
      }
      const int width = std::min(kWidth, examples.target_count - first);
#pragma omp critical
      for (int row = 0; row < std::ssize(documents); ++row) {
        if (problem.documents.Row(row).empty()) continue;
        take(documents[row], first, std::span(predictions[row].lanes).first(width));
      }
    }
  }
}

void SumExamples(const SparseRows& rows, const std::vector<Block>& targets, Block* weights) {
  for (int example = 0; example < rows.row_count(); ++example) {
    if (targets[example].lanes != Block().lanes)
      AddTo(weights, rows.Row(example), targets[example]);
  }
}

}  // namespace

void PredictByRidge(const Features& features, std::span<const int> documents,
                    const Examples& examples, const RidgeOptions& options,
                    const TakePredictions& take) {
  // Coordinate descent on the dual, (X Xᵀ + λ I) α = Y, which keeps W = Xᵀ α and never forms X Xᵀ.
  const auto fit = [&](const SparseRows& rows, std::vector<Block> residuals, Block* weights) {
    std::vector<int> order = FirstDocuments(rows.row_count());
    std::mt19937 random(order.size());
    for (int pass = 0; pass < options.passes; ++pass) {
      std::ranges::shuffle(order, random);
      for (const int example : order) {
        Block step = Multiply(rows.Row(example), weights);
        for (int lane = 0; lane < kWidth; ++lane) {
          float& residual = residuals[example].lanes[lane];  // Y - λ α
          step.lanes[lane] = (residual - step.lanes[lane]) / (1 + options.penalty);
          residual -= options.penalty * step.lanes[lane];
        }
        AddTo(weights, rows.Row(example), step);
      }
    }
  };
  Predict({features, documents, examples}, documents, examples, fit, take);
}

void PredictBySimilarity(const Features& features, std::span<const int> documents,
                         const Examples& examples, const TakePredictions& take) {
  Predict({features, documents, examples}, documents, examples, SumExamples, take);
}

void PredictByContainment(const Features& features, std::span<const int> documents,
                          const Examples& examples, const TakePredictions& take) {
  Problem problem(features, documents, examples);
  for (Entry& entry : problem.examples.entries) entry.value *= entry.value;
  for (Entry& entry : problem.documents.entries) entry.value = 1;
  Predict(problem, documents, examples, SumExamples, take);
}

std::vector<int> FirstDocuments(int count) {
  std::vector<int> documents(count);
  std::iota(documents.begin(), documents.end(), 0);
  return documents;
}

}  // namespace cogd
