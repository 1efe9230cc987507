#include "model/parameters/model.h"

#include <cmath>
#include <numeric>
#include <optional>

namespace cogd {
namespace {

double SumOfParameters(const Exercise& exercise) {
  const ResponseCurve& curve = exercise.curve;
  double sum = curve.discrimination + curve.difficulty + curve.difficulty_variance +
               curve.carry_over + curve.guess;
  for (const double parameter : curve.family.parameters) sum += parameter;
  for (const IrtParameters* each : {&exercise.bank_entry.parameters, &exercise.bank_entry.errors}) {
    sum += std::reduce(each->steps.begin(), each->steps.end(), each->discrimination);
  }
  for (const double value : curve.embedding) sum += value;
  for (const double loading : curve.style) sum += loading;
  for (const ConceptWeight& part : curve.relevance) sum += part.weight;
  for (const ConceptWeight& part : exercise.inferred) sum += part.weight;
  return sum;
}

}  // namespace

std::vector<ConceptWeight> Exercise::Concepts() const {
  if (labels.given.empty()) return inferred;
  std::vector<ConceptWeight> given;
  given.reserve(labels.given.size());
  for (const int leaf : labels.given) given.push_back({leaf, 1});
  return given;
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

bool Model::HasBank() const {
  return std::ranges::any_of(exercises, [](const Exercise& each) {
    return static_cast<bool>(each.bank_entry.parameters);
  });
}

// A sum is finite only if all of its terms are.
bool Model::IsFinite() const {
  double sum = typical.discrimination.sum() + typical.difficulty.sum() +
               typical.difficulty_variance + reference.discrimination.sum() +
               reference.difficulty.sum() + reference.answers.sum() +
               SumOfParameters(unknown_exercise) + dynamics.typical_pause + bank.cohort.origin +
               bank.cohort.unit + bank.reliability;
  for (const Exercise& exercise : exercises) sum += SumOfParameters(exercise);
  for (const FactorVector& loadings : population.loadings) sum += loadings.sum();
  for (const Population::Part& part : population.parts) sum += part.variance;
  for (const auto& field : kRateFields<>) sum += dynamics.rates.*field.member;
  for (const ConceptDynamics& own : dynamics.concepts) sum += own.learning + own.forgetting;
  return std::isfinite(sum) && dynamics.corrector.IsFinite();
}

}  // namespace cogd
