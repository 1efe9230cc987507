#include "model/parameters/relabel.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "model/parameters/dynamics.h"
#include "model/parameters/expected_score.h"
#include "model/parameters/relevance.h"

namespace cogd {
namespace {

// The share of a new leaf's variance that its trained relatives do not explain.
constexpr double kOwnVarianceShare = 0.25;

// The trained dimensions that a leaf of `tree` is the mean of: itself, or else the leaves under
// its nearest ancestor that the trained tree has, or else the general dimension.
Relevance TrainedRelatives(const ConceptTree& trained, const ConceptTree& tree, int leaf) {
  for (const int node : std::views::reverse(tree.PathTo(tree.NodeOfLeaf(leaf)))) {
    if (const std::optional<int> known = trained.FindNode(tree.concepts()[node].id)) {
      return EvenRelevance(trained.LeavesUnder(*known));
    }
  }
  return {{GeneralDimension(trained), 1.0}};
}

ConceptDynamics Mix(const Dynamics& trained, const Relevance& relatives) {
  ConceptDynamics mixed;
  for (const auto& [dimension, weight] : relatives) {
    const ConceptDynamics& own = trained.concepts[dimension];
    mixed.loadings += weight * own.loadings;
    mixed.own_variance += weight * own.own_variance;
    mixed.learning += weight * own.learning;
    mixed.forgetting += weight * own.forgetting;
  }
  return mixed;
}

void CarryOverPopulation(const Model& trained, Model& model) {
  const int size = GeneralDimension(model.tree) + 1;
  std::vector<Relevance> relatives(size, {{GeneralDimension(trained.tree), 1.0}});
  for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf) {
    relatives[leaf] = TrainedRelatives(trained.tree, model.tree, leaf);
  }
  // Applied twice, this gives L Σ Lᵀ for the L whose rows are `relatives`.
  const auto mix_columns = [&](const Eigen::MatrixXd& matrix) {
    Eigen::MatrixXd mixed = Eigen::MatrixXd::Zero(matrix.rows(), size);
    for (int column = 0; column < size; ++column) {
      for (const ConceptWeight& part : relatives[column]) {
        mixed.col(column) += part.weight * matrix.col(part.dimension);
      }
    }
    return mixed;
  };
  model.covariance = mix_columns(mix_columns(trained.covariance).transpose());
  for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf) {
    if (trained.tree.FindLeaf(model.tree.LeafId(leaf))) continue;
    model.covariance(leaf, leaf) /= 1 - kOwnVarianceShare;
  }
  model.typical = {mix_columns(trained.typical.discrimination.transpose()).transpose(),
                   mix_columns(trained.typical.difficulty.transpose()).transpose(),
                   trained.typical.difficulty_variance};
  if (!trained.dynamics) return;
  const auto dynamics = std::make_shared<Dynamics>(*trained.dynamics);
  dynamics->concepts.clear();
  for (const Relevance& own : relatives) dynamics->concepts.push_back(Mix(*trained.dynamics, own));
  model.dynamics = dynamics;
}

// A probability for each leaf of `tree`. What the short inferred list leaves over is spread evenly.
Eigen::VectorXd CarryOverProbabilities(const Exercise& exercise, const ConceptTree& trained,
                                       const ConceptTree& tree) {
  Eigen::VectorXd probabilities = Eigen::VectorXd::Zero(tree.leaf_count());
  for (const ConceptWeight& inferred : exercise.inferred) {
    const std::optional<int> node = tree.FindNode(trained.LeafId(inferred.dimension));
    if (!node) continue;
    for (const ConceptWeight& part : EvenRelevance(tree.LeavesUnder(*node))) {
      probabilities(part.dimension) += inferred.weight * part.weight;
    }
  }
  const auto unlisted = static_cast<double>((probabilities.array() == 0).count());
  const double left_over = std::max(0.0, 1 - probabilities.sum()) / std::max(unlisted, 1.0);
  return (probabilities.array() == 0).select(left_over, probabilities);
}

}  // namespace

Model Relabel(const Model& trained, const ConceptTree& tree, const LabelsByExercise& labels,
              const Catalogue& catalogue) {
  Model model;
  model.tree = tree;
  CarryOverPopulation(trained, model);
  model.neighbours = trained.neighbours;
  model.record = trained.record;
  model.exercise_ids = trained.exercise_ids;
  for (const std::string& id : std::views::keys(labels)) model.exercise_ids.Add(id);
  for (const std::string& id : std::views::keys(catalogue.exercises)) model.exercise_ids.Add(id);

  const bool same_tree = tree.concepts() == trained.tree.concepts();
  const auto relabel = [&](Exercise exercise, const Labels& present) {
    if (same_tree && exercise.labels == present) return exercise;
    exercise.labels = present;
    exercise.inferred =
        LikeliestConcepts(CarryOverProbabilities(exercise, trained.tree, tree), present.ruled_out);
    if (exercise.WasSeen()) {
      exercise.curve.relevance = RelevanceOf(present, exercise.inferred, tree.leaf_count());
    } else {
      exercise.curve = model.typical.Curve(RelevanceOf(present, {}, tree.leaf_count()));
    }
    return exercise;
  };
  model.unknown_exercise = relabel(trained.unknown_exercise, {});
  for (const std::string& id : model.exercise_ids.ids()) {
    const auto present = labels.find(id);
    Exercise exercise =
        relabel(trained.FindExercise(id), present == labels.end() ? Labels{} : present->second);
    if (const auto found = catalogue.exercises.find(id); found != catalogue.exercises.end()) {
      const ExerciseRecord& record = found->second;
      exercise.is_retired = record.is_retired;
      if (!exercise.WasSeen()) exercise.curve.guess = record.GuessChance();
      if (!exercise.WasSeen() && record.expected_score) {
        exercise.curve.difficulty =
            DifficultyForScore(model, exercise.curve, *record.expected_score);
      }
    }
    model.exercises.push_back(std::move(exercise));
  }
  return model;
}

}  // namespace cogd
