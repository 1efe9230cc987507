#include "model/training/label_sources/ridge.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace cogd {
namespace {

// Targets are solved this many at a time, so that their sums stay in the processor's registers.
constexpr int kWidth = 32;
using Block = Eigen::Array<float, 1, kWidth>;

Block Multiply(std::span<const Entry> row, const std::vector<Block>& weights) {
  Block sum = Block::Zero();
  for (const auto& [column, value] : row) sum += value * weights[column];
  return sum;
}

void AddTo(std::vector<Block>& weights, std::span<const Entry> row, const Block& step) {
  for (const auto& [column, value] : row) weights[column] += value * step;
}

std::vector<Block> TargetsFrom(int first, const SparseRows& targets) {
  std::vector<Block> blocks(targets.row_count(), Block::Zero());
  for (int example = 0; example < targets.row_count(); ++example) {
    for (const auto& [target, value] : targets.Row(example)) {
      if (target >= first && target < first + kWidth) blocks[example](target - first) = value;
    }
  }
  return blocks;
}

// A column that no example has gets no weight, so leaving it out saves time and changes nothing.
Features InColumnsOfExamples(const Features& features, const Examples& examples) {
  std::vector<int> places(features.column_count, -1);
  Features kept;
  for (const int document : examples.documents) {
    for (const Entry& entry : features.rows.Row(document)) {
      if (places[entry.column] < 0) places[entry.column] = kept.column_count++;
    }
  }
  kept.rows.entries.reserve(features.rows.entries.size());
  for (int document = 0; document < features.rows.row_count(); ++document) {
    for (const auto& [column, value] : features.rows.Row(document)) {
      if (places[column] >= 0) kept.rows.entries.push_back({places[column], value});
    }
    kept.rows.starts.push_back(std::ssize(kept.rows.entries));
  }
  return kept;
}

// `fit(rows, targets, weights)` finds the weights for one block of targets.
template <typename Fit>
ConceptScores Predict(const Features& all, int row_count, const Examples& examples,
                      const Fit& fit) {
  const Features features = InColumnsOfExamples(all, examples);
  ConceptScores predictions(row_count, examples.target_count);
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < examples.target_count; first += kWidth) {
    std::vector<Block> weights(features.column_count, Block::Zero());
    fit(features.rows, TargetsFrom(first, examples.targets), weights);
    const int width = std::min(kWidth, examples.target_count - first);
    for (int row = 0; row < row_count; ++row) {
      predictions.row(row).segment(first, width) =
          Multiply(features.rows.Row(row), weights).head(width);
    }
  }
  return predictions;
}

}  // namespace

ConceptScores PredictByRidge(const Features& features, int row_count, const Examples& examples,
                             const RidgeOptions& options) {
  // Coordinate descent on the dual, (X Xᵀ + λ I) α = Y, which keeps W = Xᵀ α and never forms X Xᵀ.
  const auto fit = [&](const SparseRows& rows, std::vector<Block> residuals,
                       std::vector<Block>& weights) {
    std::vector<int> order(residuals.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(order.size());
    for (int pass = 0; pass < options.passes; ++pass) {
      std::ranges::shuffle(order, random);
      for (const int example : order) {
        const std::span<const Entry> row = rows.Row(examples.documents[example]);
        const Block step = (residuals[example] - Multiply(row, weights)) / (1 + options.penalty);
        residuals[example] -= options.penalty * step;  // Y - λ α
        AddTo(weights, row, step);
      }
    }
  };
  return Predict(features, row_count, examples, fit);
}

ConceptScores PredictBySimilarity(const Features& features, int row_count,
                                  const Examples& examples) {
  const auto fit = [&](const SparseRows& rows, const std::vector<Block>& targets,
                       std::vector<Block>& weights) {
    for (size_t example = 0; example < targets.size(); ++example) {
      if (targets[example].isZero(0)) continue;
      AddTo(weights, rows.Row(examples.documents[example]), targets[example]);
    }
  };
  return Predict(features, row_count, examples, fit);
}

}  // namespace cogd
