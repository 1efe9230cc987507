#include "model/training/authors.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "model/parameters/expected_score.h"

namespace cogd {
namespace {

struct AuthorsEstimate {
  Exercise* exercise;
  double difficulty;
};

// Of an author's difficulty minus the true one.
Gaussian AuthorsError(const std::vector<AuthorsEstimate>& estimates, const AuthorOptions& options) {
  // An exercise whose own difficulty is unsure says less about its author.
  const auto weight_of = [&](const Exercise& exercise) {
    if (exercise.response_count == 0) return 0.0;
    return options.error_variance / (options.error_variance + exercise.curve.difficulty_variance);
  };
  double total = options.prior_exercises;
  double bias = 0;
  for (const auto& [exercise, difficulty] : estimates) {
    total += weight_of(*exercise);
    bias += weight_of(*exercise) * (difficulty - exercise->curve.difficulty);
  }
  bias /= total;
  double scatter = options.prior_exercises * options.error_variance;
  for (const auto& [exercise, difficulty] : estimates) {
    const ResponseCurve& curve = exercise->curve;
    scatter += weight_of(*exercise) *
               (std::pow(difficulty - bias - curve.difficulty, 2) - curve.difficulty_variance);
  }
  constexpr double kMinVariance = 0.05;
  return {bias, std::max(scatter / total, kMinVariance)};
}

}  // namespace

void ApplyAuthorsRecords(Model& model, const Catalogue& catalogue, const AuthorOptions& options) {
  std::vector<AuthorsEstimate> estimates;
  for (const auto& [id, record] : catalogue.exercises) {
    const std::optional<int> number = model.exercise_ids.Find(id);
    if (!number) continue;
    Exercise& exercise = model.exercises[*number];
    if (exercise.response_count == 0) exercise.curve.guess = record.GuessChance();
    if (!record.expected_score) continue;
    estimates.push_back(
        {&exercise, DifficultyForScore(model, exercise.curve, *record.expected_score)});
  }
  const Gaussian error = AuthorsError(estimates, options);
  for (const auto& [exercise, difficulty] : estimates) {
    ResponseCurve& curve = exercise->curve;
    const double share = curve.difficulty_variance / (curve.difficulty_variance + error.variance);
    curve.difficulty = std::lerp(curve.difficulty, difficulty - error.mean, share);
    curve.difficulty_variance *= 1 - share;
  }
}

}  // namespace cogd
