#include "model/training/fit/cross_fit.h"

#include <algorithm>
#include <limits>

#include <Eigen/LU>

#include "model/training/fit/exercise_priors.h"

namespace cogd {

CrossFit::CrossFit(const Model& start, const DataSet& data, std::span<const SparseRows> graphs,
                   const CalibrationOptions& calibration, const DynamicsOptions& options)
    : graphs_(graphs), calibration_(calibration), options_(options) {
  // A style that the still model does not use stays at zero.
  constexpr double kMinVariance = 1e-6;
  Model bare{.tree = start.tree, .population = start.population, .typical = start.typical};
  const double style_ratio =
      start.dynamics.IsStill() ? options.style_variance_ratio : options.warm_style_variance_ratio;
  CurveVector variances = CurveVector::Constant(kMinVariance);
  for (const Exercise& exercise : start.exercises) {
    bare.exercises.push_back({exercise.curve});
    variances += style_ratio * ParametersOf(exercise.curve).cwiseAbs2() /
                 static_cast<double>(start.exercises.size());
  }
  variances.segment<2>(1) << calibration.discrimination.variance, options.carry_over_variance;
  prior_precision_ = variances.cwiseInverse();
  models_.assign(kFoldCount + 1, bare);
  whole() = start;
  whole().dynamics.concepts.resize(start.population.dimension_count());
  evidence_.assign(kFoldCount, PracticeEvidence(bare));
  for (size_t student = 0; student < data.responses.size(); ++student) {
    answers_.push_back(Observe(models_[student % kFoldCount], data.responses[student]));
  }
}

Eigen::VectorXd CrossFit::StepCurves() {
  Eigen::VectorXd losses(answers_.size());
#pragma omp parallel for schedule(dynamic)
  for (int fold = 0; fold < kFoldCount; ++fold) {
    PracticeEvidence& evidence = evidence_[fold] = PracticeEvidence(whole());
    for (int student = fold; student < losses.size(); student += kFoldCount) {
      losses(student) = evidence.AddStudent(whole(), answers_[student]);
    }
  }
#pragma omp parallel for schedule(dynamic)
  for (int left_out = 0; left_out <= kFoldCount; ++left_out) StepModel(left_out);
  StepPriors();
  is_first_step_ = false;
  return losses;
}

Quadratic<kCurveSize> CrossFit::Combine(int exercise, int left_out) const {
  Quadratic<kCurveSize> sum;
  for (int fold = 0; fold < kFoldCount; ++fold) {
    if (fold != left_out) sum += evidence_[fold].curves[exercise];
  }
  sum.slope -= sum.information * ParametersOf(models_[left_out].exercises[exercise].curve);
  return sum;
}

// MacKay's update: the squared distances from the prior mean, over how many of them the data
// decide.
void CrossFit::StepPriors() {
  const double start = options_.variance_prior_exercises;
  Eigen::Array2d squares =
      start * Eigen::Array2d(calibration_.discrimination.variance, options_.carry_over_variance);
  Eigen::Array2d decided = Eigen::Array2d::Constant(start);
  for (int exercise = 0; exercise < std::ssize(whole().exercises); ++exercise) {
    const ResponseCurve& curve = whole().exercises[exercise].curve;
    Eigen::Matrix3d precision = Combine(exercise, kFoldCount).information.topLeftCorner<3, 3>();
    precision(0, 0) += 1 / whole().typical.difficulty_variance;
    precision.diagonal().tail<2>() += prior_precision_.segment<2>(1);
    const Eigen::Array2d variances = precision.inverse().diagonal().tail<2>();
    squares +=
        Eigen::Array2d(curve.discrimination - calibration_.discrimination.mean, curve.carry_over)
            .square();
    decided += 1 - variances * prior_precision_.segment<2>(1).array();
  }
  prior_precision_.segment<2>(1) = decided / squares;
}

void CrossFit::StepModel(int left_out) {
  Model& model = models_[left_out];
  // The first step is taken whole, since the curves that it leaves have seen every fold.
  const double share = is_first_step_ ? 1 : options_.step_share;
  const double longest =
      is_first_step_ ? std::numeric_limits<double>::infinity() : calibration_.max_parameter_step;
  const DifficultyPriors priors = FitDifficultyPriors(
      model, graphs_, calibration_.typical_exercises, calibration_.max_neighbour_weight);
  for (int exercise = 0; exercise < priors.means.size(); ++exercise) {
    const Quadratic<kCurveSize> sum = Combine(exercise, left_out);
    ResponseCurve& curve = model.exercises[exercise].curve;
    if (sum.information(0, 0) > 0) {
      CurvePrior prior({priors.means(exercise), priors.variance}, calibration_.discrimination);
      prior.precisions.tail<kCurveSize - 1>() = prior_precision_.tail<kCurveSize - 1>();
      StepCurve<kCurveSize>(curve, sum, prior, share, longest);
      continue;
    }
    // Serving treats an exercise that is newer than the model in the same way.
    const double guess = curve.guess;
    curve = model.typical.Curve(curve.relevance);
    curve.guess = guess;
  }
  FitTypicalExercises(model, calibration_.typical_exercises);
}

void CrossFit::StepConcepts() {
  // Half a Newton step, since the curves have just stepped on the same errors.
  constexpr double kStepShare = 0.5;
  const Eigen::Vector2d precisions(1 / options_.concept_learning_variance,
                                   1 / options_.concept_forgetting_variance);
  for (int dimension = 0; dimension < whole().population.dimension_count(); ++dimension) {
    ConceptDynamics& own = whole().dynamics.concepts[dimension];
    Quadratic<2> sum;
    for (const PracticeEvidence& evidence : evidence_) sum += evidence.concepts[dimension];
    sum.AddPrior(-Eigen::Vector2d(own.learning, own.forgetting), precisions);
    const Eigen::Vector2d step = kStepShare * sum.slope.cwiseQuotient(sum.information.diagonal());
    own.learning += step(0);
    own.forgetting = std::max(own.forgetting + step(1), -1.0);  // Time away never teaches.
  }
}

}  // namespace cogd
