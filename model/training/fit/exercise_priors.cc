#include "model/training/fit/exercise_priors.h"

#include "model/training/fit/neighbours.h"

namespace cogd {

Eigen::ArrayXd PlainDifficulties(const DataSet& data) {
  Eigen::ArrayXd wrong = Eigen::ArrayXd::Ones(data.exercises.size());
  Eigen::ArrayXd right = wrong;
  for (const auto& [exercise, score] : data.scores.entries) {
    right[exercise] += score;
    wrong[exercise] += 1 - score;
  }
  return (wrong / right).log();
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
  typical.difficulty_variance = FitDifficultyPriors(model, {}, prior_exercises, 0).variance;
  model.unknown_exercise.curve = typical.Curve({{GeneralDimension(model.tree), 1.0}});
}

DifficultyPriors FitDifficultyPriors(const Model& model, std::span<const SparseRows> graphs,
                                     double prior_exercises, double max_neighbour_weight) {
  const Eigen::Index count = std::ssize(model.exercises);
  Eigen::VectorXd typical(count);
  Eigen::VectorXd excess(count);
  double scatter = prior_exercises;  // As if that many lay 1 from their typical difficulty.
  for (int exercise = 0; exercise < count; ++exercise) {
    const ResponseCurve& curve = model.exercises[exercise].curve;
    typical(exercise) = model.typical.Difficulty(curve.relevance);
    excess(exercise) = curve.difficulty - typical(exercise);
    scatter += curve.difficulty_variance;
  }
  // What all exercises share is left out, or they would pull each other away from the prior.
  const Eigen::VectorXd expected_excess =
      FitNeighbours(graphs, excess.array() - excess.mean(), max_neighbour_weight).predictions;
  return {typical + expected_excess, (scatter + (excess - expected_excess).squaredNorm()) /
                                         (static_cast<double>(count) + prior_exercises)};
}

}  // namespace cogd
