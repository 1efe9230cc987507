#include "model/training/dynamics/cross_fit.h"

#include <algorithm>
#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "model/training/calibration/exercise_priors.h"

namespace cogd {

CrossFit::CrossFit(const Model& still, const DataSet& data, std::span<const SparseRows> graphs,
                   const CalibrationOptions& calibration, const DynamicsOptions& options)
    : graphs_(graphs), calibration_(calibration), options_(options), evidence_(kFoldCount) {
  // A style that the still model does not use stays at zero.
  constexpr double kMinVariance = 1e-6;
  Model bare{.tree = still.tree, .typical = still.typical};
  CurveVector variances = CurveVector::Constant(kMinVariance);
  for (const Exercise& exercise : still.exercises) {
    bare.exercises.push_back({exercise.curve});
    variances += options.style_variance_ratio * ParametersOf(exercise.curve).cwiseAbs2() /
                 static_cast<double>(still.exercises.size());
  }
  variances.segment<2>(1) << calibration.discrimination.variance, options.carry_over_variance;
  prior_precision_ = variances.cwiseInverse();
  models_.assign(kFoldCount + 1, bare);
  for (size_t student = 0; student < data.responses.size(); ++student) {
    answers_.push_back(Observe(models_[student % kFoldCount], data.responses[student]));
  }
}

Eigen::VectorXd CrossFit::StepCurves(const Dynamics& dynamics) {
  Eigen::VectorXd losses(answers_.size());
#pragma omp parallel for schedule(dynamic)
  for (int fold = 0; fold < kFoldCount; ++fold) {
    PracticeEvidence& evidence = evidence_[fold];
    evidence.curves.assign(whole().exercises.size(), {});
    evidence.concepts.assign(dynamics.concepts.size(), {});
    for (int student = fold; student < losses.size(); student += kFoldCount) {
      losses(student) = evidence.AddStudent(dynamics, answers_[student]);
    }
  }
#pragma omp parallel for schedule(dynamic)
  for (int left_out = 0; left_out <= kFoldCount; ++left_out) StepModel(left_out);
  StepPriors();
  is_first_step_ = false;
  return losses;
}

CurveEvidence CrossFit::Combine(int exercise, int left_out, Gaussian difficulty_prior) const {
  CurveEvidence sum{prior_precision_.asDiagonal()};
  sum.precision(0, 0) = 1 / difficulty_prior.variance;
  sum.shift.head<2>() << difficulty_prior.mean / difficulty_prior.variance,
      calibration_.discrimination.mean * prior_precision_(1);
  for (int fold = 0; fold < kFoldCount; ++fold) {
    const CurveEvidence& part = evidence_[fold].curves[exercise];
    if (fold == left_out || part.answers == 0) continue;
    sum.precision += part.precision;
    sum.shift += part.shift;
    sum.answers += part.answers;
  }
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
    const CurveEvidence sum =
        Combine(exercise, kFoldCount, {curve.difficulty, whole().typical.difficulty_variance});
    const Eigen::Array2d variances =
        sum.precision.topLeftCorner<3, 3>().inverse().diagonal().tail<2>();
    squares +=
        Eigen::Array2d(curve.discrimination - calibration_.discrimination.mean, curve.carry_over)
            .square();
    decided += 1 - variances * prior_precision_.segment<2>(1).array();
  }
  prior_precision_.segment<2>(1) = decided / squares;
}

void CrossFit::StepModel(int left_out) {
  Model& model = models_[left_out];
  const DiscriminationPrior& discrimination = calibration_.discrimination;
  const DifficultyPriors priors = FitDifficultyPriors(
      model, graphs_, calibration_.typical_exercises, calibration_.max_neighbour_weight);
  for (int exercise = 0; exercise < priors.means.size(); ++exercise) {
    const CurveEvidence sum =
        Combine(exercise, left_out, {priors.means(exercise), priors.variance});
    ResponseCurve& curve = model.exercises[exercise].curve;
    if (sum.answers == 0) {
      // Serving treats an exercise that is newer than the model in the same way.
      const double guess = curve.guess;
      curve = model.typical.Curve(std::move(curve.relevance));
      curve.guess = guess;
      continue;
    }
    CurveVector step = sum.precision.llt().solve(sum.shift) - ParametersOf(curve);
    // The first step is taken whole, since the curves that it leaves have seen every fold.
    if (!is_first_step_) {
      step *= options_.step_share;
      step /= std::max(1.0, step.lpNorm<Eigen::Infinity>() / calibration_.max_parameter_step);
    }
    const CurveVector fitted = ParametersOf(curve) + step;
    curve.difficulty = fitted(0);
    curve.discrimination = std::clamp(fitted(1), discrimination.min, discrimination.max);
    std::ranges::copy(fitted.tail<kStyleCount>(), curve.style.begin());
    curve.carry_over = fitted(2);
    curve.difficulty_variance = 1 / sum.precision(0, 0);
  }
  FitTypicalExercises(model, calibration_.typical_exercises);
}

void CrossFit::StepConcepts(Dynamics& dynamics) const {
  // Half a Newton step, since the curves have just stepped on the same errors.
  constexpr double kStepShare = 0.5;
  const Eigen::Array2d precision(1 / options_.concept_learning_variance,
                                 1 / options_.concept_forgetting_variance);
  for (size_t dimension = 0; dimension < dynamics.concepts.size(); ++dimension) {
    ConceptDynamics& own = dynamics.concepts[dimension];
    RateEvidence sum{-precision * Eigen::Array2d(own.learning, own.forgetting), precision};
    for (const PracticeEvidence& evidence : evidence_) {
      sum.slope += evidence.concepts[dimension].slope;
      sum.information += evidence.concepts[dimension].information;
    }
    const Eigen::Array2d step = kStepShare * sum.slope / sum.information;
    own.learning += step(0);
    own.forgetting = std::max(own.forgetting + step(1), -1.0);  // Time away never teaches.
  }
}

}  // namespace cogd
