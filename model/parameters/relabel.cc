#include "model/parameters/relabel.h"

#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "model/parameters/expected_score.h"
#include "model/parameters/new_tree.h"
#include "model/parameters/privacy.h"
#include "model/parameters/relevance.h"

namespace cogd {
namespace {

// The probabilities of the exercise's inferred concepts, as they apply to the leaves of `tree`.
std::vector<ConceptWeight> CarryOverProbabilities(const Exercise& exercise,
                                                  const ConceptTree& trained,
                                                  const ConceptTree& tree) {
  std::map<int, double> by_leaf;
  for (const ConceptWeight& inferred : exercise.inferred) {
    const std::optional<int> node = tree.FindNode(trained.LeafId(inferred.dimension));
    if (!node) continue;
    for (const ConceptWeight& part : EvenRelevance(tree.LeavesUnder(*node))) {
      by_leaf[part.dimension] += inferred.weight * part.weight;
    }
  }
  std::vector<ConceptWeight> listed;
  listed.reserve(by_leaf.size());
  for (const auto& [leaf, probability] : by_leaf) listed.push_back({leaf, probability});
  return listed;
}

}  // namespace

Model Relabel(const Model& trained, const ConceptTree& tree, const LabelsByExercise& labels,
              const Catalogue& catalogue) {
  Model model;
  model.tree = tree;
  CarryOverToTree(trained, model);
  model.neighbours = trained.neighbours;
  model.record = trained.record;
  model.pools_repeats = trained.pools_repeats;
  model.prerequisites = PrerequisiteGraph(tree, catalogue.prerequisites);
  model.exercise_ids = trained.exercise_ids;
  for (const std::string& id : std::views::keys(labels)) model.exercise_ids.Add(id);
  for (const std::string& id : std::views::keys(catalogue.exercises)) model.exercise_ids.Add(id);

  const bool same_tree = tree.concepts() == trained.tree.concepts();
  const auto relabel = [&](Exercise exercise, const Labels& present) {
    if (same_tree && exercise.labels == present) return exercise;
    exercise.labels = present;
    exercise.inferred = LikeliestConcepts(CarryOverProbabilities(exercise, trained.tree, tree),
                                          tree.leaf_count(), present.ruled_out);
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
        // Training has narrowed it already if it had the record.
        double& variance = exercise.curve.difficulty_variance;
        if (variance > kAuthorsErrorVariance) variance /= 1 + variance / kAuthorsErrorVariance;
        exercise.curve.difficulty =
            DifficultyForScore(model, exercise.curve, *record.expected_score);
      }
    }
    model.exercises.push_back(std::move(exercise));
  }
  WithholdThinStatistics(model);  // Models of earlier releases have them.
  model.CountExercises();
  return model;
}

}  // namespace cogd
