#include "model/training/label_sources/label_inference.h"

#include <algorithm>
#include <cmath>

#include "model/parameters/relevance.h"

namespace cogd {
namespace {

std::vector<int> LabelledLeaves(const LabelFolds& folds) {
  std::vector<int> leaves;
  for (int leaf = 0; leaf < folds.leaf_count(); ++leaf) {
    if (folds.label_counts()[leaf] > 0) leaves.push_back(leaf);
  }
  return leaves;
}

// [leaves, sources]
Eigen::MatrixXd ScoresOf(std::span<const ConceptSource> sources, int exercise,
                         const std::vector<int>& leaves) {
  Eigen::MatrixXd scores(leaves.size(), sources.size());
  for (int source = 0; source < std::ssize(sources); ++source) {
    scores.col(source) = sources[source].scores(exercise, leaves).cast<double>();
  }
  return scores;
}

Eigen::VectorXd Softmax(const Eigen::VectorXd& logits) {
  const Eigen::VectorXd powers = (logits.array() - logits.maxCoeff()).exp();
  return powers / powers.sum();
}

// A labelled exercise, on which the sources' weights are fitted.
struct ValidationLabel {
  Eigen::MatrixXd scores;       // [labelled leaves, sources]
  Eigen::VectorXd true_scores;  // [sources], averaged over its labels.
};

std::vector<ValidationLabel> CollectValidationLabels(std::span<const ConceptSource> sources,
                                                     const LabelFolds& folds,
                                                     const WeighingOptions& options) {
  const std::vector<int> leaves = LabelledLeaves(folds);
  std::vector<ValidationLabel> labels;
  for (int fold = 0; fold < LabelFolds::kCount; ++fold) {
    const std::vector<int>& exercises = folds.Exercises(fold);
    const size_t stride = exercises.size() * LabelFolds::kCount / options.max_labels + 1;
    for (size_t place = 0; place < exercises.size(); place += stride) {
      const int exercise = exercises[place];
      labels.push_back(
          {ScoresOf(sources, exercise, leaves),
           ScoresOf(sources, exercise, folds.labels()[exercise].given).colwise().mean()});
    }
  }
  return labels;
}

}  // namespace

std::vector<double> WeighSources(std::span<const ConceptSource> sources, const LabelFolds& folds,
                                 const WeighingOptions& options) {
  const std::vector<ValidationLabel> labels = CollectValidationLabels(sources, folds, options);
  Eigen::VectorXd weights(sources.size());
  for (int source = 0; source < weights.size(); ++source) {
    weights(source) = sources[source].default_weight;
  }
  // The log-likelihood is concave, so Newton steps on one weight at a time find its maximum.
  for (int sweep = 0; sweep < options.max_sweeps; ++sweep) {
    const Eigen::VectorXd before = weights;
    for (int source = 0; source < weights.size(); ++source) {
      double slope = options.prior_precision * (sources[source].default_weight - weights(source));
      double curvature = options.prior_precision;
      for (const ValidationLabel& label : labels) {
        const Eigen::VectorXd chances = Softmax(label.scores * weights);
        const double expected = chances.dot(label.scores.col(source));
        slope += label.true_scores(source) - expected;
        curvature += chances.dot((label.scores.col(source).array() - expected).square().matrix());
      }
      // The bound shrinks, so that steps cannot jump back and forth over the maximum for ever.
      const double bound = options.max_step / (1 + sweep);
      weights(source) =
          std::max(0.0, weights(source) + std::clamp(slope / curvature, -bound, bound));
    }
    if ((weights - before).norm() < options.tolerance) break;
  }
  return {weights.begin(), weights.end()};
}

std::vector<std::vector<ConceptWeight>> InferConcepts(std::span<const ConceptSource> sources,
                                                      const LabelFolds& folds,
                                                      const WeighingOptions& options) {
  const std::vector<double> fitted = WeighSources(sources, folds, options);
  const Eigen::VectorXd weights = Eigen::VectorXd::Map(fitted.data(), std::ssize(fitted));
  const std::vector<int> leaves = LabelledLeaves(folds);
  // Laplace's rule: the chance of a concept that none of the labels so far has shown.
  double observations = folds.leaf_count();
  for (const int count : folds.label_counts()) observations += count;
  const double unseen_chance = 1 / observations;
  const double seen_share =
      1 - unseen_chance * static_cast<double>(folds.leaf_count() - std::ssize(leaves));

  const int exercise_count = static_cast<int>(folds.labels().size());
  std::vector<std::vector<ConceptWeight>> inferred(exercise_count);
#pragma omp parallel for schedule(dynamic, 256)
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    Eigen::VectorXd chances = Eigen::VectorXd::Constant(folds.leaf_count(), unseen_chance);
    if (!leaves.empty()) {
      chances(leaves) = seen_share * Softmax(ScoresOf(sources, exercise, leaves) * weights);
    }
    inferred[exercise] = LikeliestConcepts(chances, folds.labels()[exercise].ruled_out);
  }
  return inferred;
}

ConceptScores LabelFrequency(const LabelFolds& folds) {
  ConceptScores counts(folds.labels().size(), folds.leaf_count());
  counts.rowwise() =
      Eigen::RowVectorXi::Map(folds.label_counts().data(), folds.leaf_count()).cast<float>();
  for (int exercise = 0; exercise < counts.rows(); ++exercise) {
    for (const int leaf : folds.labels()[exercise].given) counts(exercise, leaf) -= 1;
  }
  return counts.array().log1p();
}

}  // namespace cogd
