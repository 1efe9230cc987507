#include "model/labelling/review.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace cogd {
namespace {

constexpr double kMinSureProbability = 0.5;
constexpr double kMinLead = 1.0001;  // A smaller ratio could come from rounding alone.
constexpr double kMinProbability = 1e-12;
constexpr double kPriorChecks = 4;  // What probabilities that no label has checked are worth.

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
    coverage.is_anchored = coverage.is_anchored || exercise.WasSeen();
  }
}

// The interval is Wilson's. It allows for chance both in the checked labels, of which these
// inferred exercises have their share, and in the inferred exercises themselves.
void Finish(Coverage& coverage, double checks_per_inferred) {
  if (coverage.inferred == 0) return;
  const auto inferred = static_cast<double>(coverage.inferred);
  const double rate = coverage.hit_rate /= inferred;
  const double widening = std::pow(kNormal95thPercentile, 2) *
                          (1 / (checks_per_inferred * inferred + kPriorChecks) + 1 / inferred);
  const double centre = (rate + widening / 2) / (1 + widening);
  const double radius = std::sqrt(widening * (rate * (1 - rate) + widening / 4)) / (1 + widening);
  coverage.hit_rate_lower = std::max(0.0, centre - radius);
  coverage.hit_rate_upper = std::min(1.0, centre + radius);
}

}  // namespace

bool HasLikeliest(const Exercise& exercise) {
  const std::vector<ConceptWeight>& guesses = exercise.inferred;
  return exercise.WasSeen() && !guesses.empty() &&
         (guesses.size() == 1 || guesses[0].weight > kMinLead * guesses[1].weight);
}

bool IsUnsure(const Exercise& exercise) {
  return exercise.labels.given.empty() &&
         (!HasLikeliest(exercise) || exercise.inferred.front().weight < kMinSureProbability);
}

std::vector<Suspect> FindSuspects(const Model& model) {
  std::vector<Suspect> suspects;
  for (int number = 0; number < std::ssize(model.exercises); ++number) {
    const Exercise& exercise = model.exercises[number];
    if (exercise.labels.given.empty() || exercise.labels.is_checked || exercise.is_retired ||
        !HasLikeliest(exercise)) {
      continue;
    }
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
    } else if (!exercise.WasSeen() || exercise.inferred.empty()) {
      continue;
    } else if (HasLikeliest(exercise)) {
      Count(exercise, coverage.by_leaf[exercise.inferred.front().dimension]);
    }
    Count(exercise, coverage.whole);
  }
  const double checks_per_inferred =
      model.record.checked_labels / std::max(1.0, static_cast<double>(coverage.whole.inferred));
  for (Coverage& own : coverage.by_leaf) Finish(own, checks_per_inferred);
  Finish(coverage.whole, checks_per_inferred);
  coverage.whole.is_anchored = std::ranges::all_of(coverage.by_leaf, &Coverage::is_anchored);
  return coverage;
}

}  // namespace cogd
