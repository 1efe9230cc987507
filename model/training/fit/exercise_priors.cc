#include "model/training/fit/exercise_priors.h"

#include <algorithm>
#include <cmath>

#include "model/training/fit/neighbours.h"

namespace cogd {

std::vector<double> PlainDifficulties(const DataSet& data) {
  std::vector<double> wrong(data.exercises.size(), 1);
  std::vector<double> right = wrong;
  for (const auto& [exercise, score] : data.scores.entries) {
    right[exercise] += score;
    wrong[exercise] += 1 - score;
  }
  std::ranges::transform(wrong, right, wrong.begin(), [](double against, double towards) {
    return Logit(against / (against + towards));
  });
  return wrong;
}

void FitTypicalExercises(Model& model, double prior_exercises) {
  const auto exercise_count = static_cast<double>(model.exercises.size());
  const Eigen::Index size = GeneralDimension(model.tree) + 1;
  Eigen::Vector2d overall = Eigen::Vector2d::Zero();
  Eigen::MatrixX2d sums = Eigen::MatrixX2d::Zero(size, 2);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Constant(size, prior_exercises);
  for (const Exercise& exercise : model.exercises) {
    const Eigen::Vector2d parameters(exercise.curve.discrimination, exercise.curve.difficulty);
    overall += parameters / exercise_count;
    for (const ConceptWeight& part : exercise.curve.relevance) {
      sums.row(part.dimension) += part.weight * parameters;
      weights(part.dimension) += part.weight;
    }
  }
  TypicalExercises& typical = model.typical;
  // The course's mean difficulty has a prior around 0, or one right answer would be enough to make
  // every exercise trivial.
  constexpr double kPriorVariance = 0.7;
  overall(1) *= exercise_count / (exercise_count + typical.difficulty_variance / kPriorVariance);
  sums.rowwise() += prior_exercises * overall.transpose();
  typical.discrimination = sums.col(0).array() / weights;
  typical.difficulty = sums.col(1).array() / weights;
  typical.discrimination(size - 1) = overall(0);
  typical.difficulty(size - 1) = overall(1);

  // As if that many lay 1 from their typical difficulty.
  double scatter = prior_exercises;
  for (const Exercise& exercise : model.exercises) {
    const ResponseCurve& curve = exercise.curve;
    scatter += std::pow(curve.difficulty - typical.Difficulty(curve.relevance), 2) +
               curve.difficulty_variance;
  }
  typical.difficulty_variance = scatter / (exercise_count + prior_exercises);
  model.unknown_exercise.curve = typical.Curve({{GeneralDimension(model.tree), 1.0}});
}

DifficultyPriors FitDifficultyPriors(const Model& model, std::span<const SparseRows> graphs,
                                     double prior_exercises, double max_neighbour_weight) {
  const Eigen::Index count = std::ssize(model.exercises);
  Eigen::VectorXd typical(count);
  Eigen::VectorXd excess(count);
  double scatter = prior_exercises;
  for (int exercise = 0; exercise < count; ++exercise) {
    const ResponseCurve& curve = model.exercises[exercise].curve;
    typical(exercise) = model.typical.Difficulty(curve.relevance);
    excess(exercise) = curve.difficulty - typical(exercise);
    scatter += curve.difficulty_variance;
  }
  // What all exercises share is left out, or they would pull each other away from the prior.
  const Eigen::VectorXd expected_excess =
      PredictFromNeighbours(graphs, excess.array() - excess.mean(), max_neighbour_weight);
  return {typical + expected_excess, (scatter + (excess - expected_excess).squaredNorm()) /
                                         (static_cast<double>(count) + prior_exercises)};
}

}  // namespace cogd
