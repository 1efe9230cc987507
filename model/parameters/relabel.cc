#include "model/parameters/relabel.h"

#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "model/parameters/anchors.h"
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
  Model model = CarryOverToTree(trained, tree);
  model.prerequisites = PrerequisiteGraph(tree, catalogue.prerequisites);
  for (const std::string& id : std::views::keys(labels)) model.exercise_ids.Add(id);
  for (const std::string& id : std::views::keys(catalogue.exercises)) model.exercise_ids.Add(id);
  model.exercises.resize(model.exercise_ids.size(), trained.unknown_exercise);

  const bool same_tree = tree.concepts() == trained.tree.concepts();
  const auto relabel = [&](Exercise& exercise, const Labels& present) {
    if (same_tree && exercise.labels == present) return;
    exercise.labels = present;
    exercise.inferred = LikeliestConcepts(CarryOverProbabilities(exercise, trained.tree, tree),
                                          tree.leaf_count(), present.ruled_out);
    if (exercise.WasSeen()) {
      exercise.curve.relevance = RelevanceOf(present, exercise.inferred, tree.leaf_count());
    } else {
      exercise.curve = model.typical.Curve(RelevanceOf(present, {}, tree.leaf_count()));
    }
  };
  relabel(model.unknown_exercise, {});
  for (int number = 0; const std::string& id : model.exercise_ids.ids()) {
    Exercise& exercise = model.exercises[number++];
    const auto present = labels.find(id);
    relabel(exercise, present == labels.end() ? Labels{} : present->second);
    const auto found = catalogue.exercises.find(id);
    if (found == catalogue.exercises.end()) continue;
    const ExerciseRecord& record = found->second;
    exercise.is_retired = record.is_retired;
    if (exercise.WasSeen()) continue;
    exercise.curve.guess = record.GuessChance();
    if (!record.expected_score) continue;
    // Training has narrowed it already if it had the record.
    double& variance = exercise.curve.difficulty_variance;
    if (variance > kAuthorsErrorVariance) variance /= 1 + variance / kAuthorsErrorVariance;
    exercise.curve.difficulty = DifficultyForScore(model, exercise.curve, *record.expected_score);
  }
  ApplyAnchors(catalogue, model);
  WithholdThinStatistics(model);  // Models of earlier releases have them.
  model.CountExercises();
  return model;
}

}  // namespace cogd
