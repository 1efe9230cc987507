#include "model/labelling/review.h"

#include <algorithm>
#include <functional>

namespace cogd {
namespace {

constexpr double kMinSureProbability = 0.5;
constexpr double kMinLead = 1.0001;  // A smaller ratio could come from rounding alone.
constexpr double kMinProbability = 1e-12;

double ProbabilityOfLabels(const Exercise& exercise, int leaf_count) {
  double left_over = 1;
  for (const ConceptWeight& guess : exercise.inferred) left_over -= guess.weight;
  const auto unlisted = static_cast<double>(leaf_count - std::ssize(exercise.inferred));
  double sum = 0;
  for (const int leaf : exercise.labels.given) {
    const auto listed = std::ranges::find(exercise.inferred, leaf, &ConceptWeight::dimension);
    sum += listed != exercise.inferred.end() ? listed->weight : left_over / unlisted;
  }
  return std::max(sum, kMinProbability);
}

// Adds to `hit_rate` as a sum, which Finish turns into a mean.
void Count(const Exercise& exercise, Coverage& coverage) {
  coverage.answers += exercise.response_count;
  if (exercise.labels.given.empty()) {
    ++coverage.inferred;
    coverage.unsure += IsUnsure(exercise) ? 1 : 0;
    coverage.hit_rate += exercise.inferred.front().weight;
  } else {
    ++coverage.labelled;
    coverage.is_anchored = coverage.is_anchored || exercise.response_count > 0;
  }
}

void Finish(Coverage& coverage) {
  if (coverage.inferred > 0) coverage.hit_rate /= static_cast<double>(coverage.inferred);
}

// Whether one concept is clearly the likeliest. In a course without labels all are equally likely,
// and the first must not be credited with every exercise.
bool HasLikeliest(const Exercise& exercise) {
  const std::vector<ConceptWeight>& guesses = exercise.inferred;
  return exercise.response_count > 0 && !guesses.empty() &&
         (guesses.size() == 1 || guesses[0].weight > kMinLead * guesses[1].weight);
}

}  // namespace

bool IsUnsure(const Exercise& exercise) {
  return exercise.labels.given.empty() &&
         (!HasLikeliest(exercise) || exercise.inferred.front().weight < kMinSureProbability);
}

std::vector<Suspect> FindSuspects(const Model& model) {
  std::vector<Suspect> suspects;
  for (int number = 0; number < std::ssize(model.exercises); ++number) {
    const Exercise& exercise = model.exercises[number];
    if (exercise.labels.given.empty() || !HasLikeliest(exercise)) continue;
    const Suspect suspect{number, ProbabilityOfLabels(exercise, model.tree.leaf_count()),
                          exercise.inferred.front()};
    if (suspect.likelier.weight > suspect.given_probability) suspects.push_back(suspect);
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::Odds);
  return suspects;
}

CourseCoverage MeasureCoverage(const Model& model) {
  CourseCoverage coverage{.by_leaf = std::vector<Coverage>(model.tree.leaf_count())};
  for (const Exercise& exercise : model.exercises) {
    if (!exercise.labels.given.empty()) {
      for (const int leaf : exercise.labels.given) Count(exercise, coverage.by_leaf[leaf]);
    } else if (exercise.response_count == 0 || exercise.inferred.empty()) {
      continue;
    } else if (HasLikeliest(exercise)) {
      Count(exercise, coverage.by_leaf[exercise.inferred.front().dimension]);
    }
    Count(exercise, coverage.whole);
  }
  std::ranges::for_each(coverage.by_leaf, Finish);
  Finish(coverage.whole);
  coverage.whole.is_anchored = std::ranges::all_of(coverage.by_leaf, &Coverage::is_anchored);
  return coverage;
}

}  // namespace cogd
