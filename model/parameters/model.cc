#include "model/parameters/model.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace cogd {
namespace {

bool HasFiniteParameters(const Exercise& exercise) {
  const ResponseCurve& curve = exercise.curve;
  double sum = curve.discrimination + curve.difficulty + curve.difficulty_variance +
               curve.carry_over + curve.guess;
  for (const double parameter : curve.family.parameters) sum += parameter;
  for (const double loading : curve.style) sum += loading;
  for (const ConceptWeight& part : curve.relevance) sum += part.weight;
  for (const ConceptWeight& part : exercise.inferred) sum += part.weight;
  return std::isfinite(sum);
}

}  // namespace

std::vector<ConceptWeight> Exercise::Concepts() const {
  if (labels.given.empty()) return inferred;
  std::vector<ConceptWeight> given;
  given.reserve(labels.given.size());
  for (const int leaf : labels.given) given.push_back({leaf, 1});
  return given;
}

ResponseCurve TypicalExercises::Curve(Relevance relevance) const {
  ResponseCurve curve{std::move(relevance), 0, 0, difficulty_variance};
  for (const ConceptWeight& part : curve.relevance) {
    curve.discrimination += part.weight * discrimination(part.dimension);
  }
  curve.difficulty = Difficulty(curve.relevance);
  return curve;
}

double TypicalExercises::Difficulty(const Relevance& relevance) const {
  double sum = 0;
  for (const ConceptWeight& part : relevance) sum += part.weight * difficulty(part.dimension);
  return sum;
}

const Exercise& Model::FindExercise(std::string_view id) const {
  const std::optional<int> exercise = exercise_ids.Find(id);
  return exercise ? exercises[*exercise] : unknown_exercise;
}

void Model::CountExercises() {
  exercise_counts.assign(tree.leaf_count(), 0);
  for (const Exercise& exercise : exercises) {
    if (exercise.is_retired) continue;
    ForEachMainLeaf(tree, exercise.curve.relevance, [&](int leaf) { ++exercise_counts[leaf]; });
  }
}

bool Model::IsFinite() const {
  return population.IsFinite() && reference.discrimination.allFinite() &&
         reference.difficulty.allFinite() && reference.answers.allFinite() &&
         typical.discrimination.allFinite() && typical.difficulty.allFinite() &&
         std::isfinite(typical.difficulty_variance) && HasFiniteParameters(unknown_exercise) &&
         std::ranges::all_of(exercises, HasFiniteParameters) && dynamics.IsFinite();
}

}  // namespace cogd
