#include "model/training/fit/cross_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include <Eigen/LU>

namespace cogd {

CrossFit::CrossFit(const Model& start, const DataSet& data, std::span<const SparseRows> graphs,
                   const CalibrationOptions& calibration, const DynamicsOptions& options)
    : graphs_(graphs),
      calibration_(calibration),
      options_(options),
      least_share_(static_cast<double>(std::max(
                       options.min_pass_answers,
                       options.min_pass_answers_per_exercise * std::ssize(start.exercises))) /
                   static_cast<double>(data.CountResponses())) {
  // A style that the still model does not use stays at zero.
  constexpr double kMinVariance = 1e-6;
  Model bare{.tree = start.tree, .population = start.population, .typical = start.typical};
  const double style_ratio =
      start.dynamics.IsStill() ? options.style_variance_ratio : options.warm_style_variance_ratio;
  CurveVector variances = CurveVector::Constant(kMinVariance);
  for (const Exercise& exercise : start.exercises) {
    bare.exercises.emplace_back(exercise.curve).curve.embedding = {};
    variances += style_ratio * ParametersOf(exercise.curve).cwiseAbs2() /
                 static_cast<double>(start.exercises.size());
  }
  variances.segment<2>(1) << calibration.discrimination.variance, options.carry_over_variance;
  prior_precision_ = variances.cwiseInverse();
  models_.assign(kFoldCount + 1, bare);
  whole() = start;
  whole().dynamics.concepts.resize(start.population.dimension_count());
  // Adding a shard's sums to its fold's must cost little beside making them.
  constexpr int64_t kMinAnswersPerSum = 20;
  constexpr int64_t kMaxShardsPerFold = 12;
  const int64_t sums = kFoldCount * std::ssize(start.exercises);
  evidence_.assign(kFoldCount * std::clamp(data.CountResponses() / sums / kMinAnswersPerSum,
                                           int64_t{1}, kMaxShardsPerFold),
                   PracticeEvidence(bare));
  answers_.resize(data.responses.size());
#pragma omp parallel for schedule(dynamic, 16)
  for (size_t student = 0; student < answers_.size(); ++student) {
    answers_[student] = Observe(models_[student % kFoldCount], data.responses[student]);
  }
}

std::vector<CrossFit::SampledStudent> CrossFit::Sample(int64_t count) const {
  std::vector<int> order(answers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(order.size()));
  std::vector<SampledStudent> sample;
  int64_t taken = 0;
  for (const int student : order) {
    if (taken >= count) break;
    const AnswerSequence all = answers_[student];
    sample.push_back({student, all.first(std::min(std::ssize(all), count / 10))});
    taken += std::ssize(sample.back().answers);
  }
  return sample;
}

Eigen::VectorXd CrossFit::StepCurves(double share) {
  share = RaisedShare(share);
  // Multiples of the golden ratio spread any share evenly over the students and their folds.
  const auto is_taken = [&](int student) {
    return std::fmod(student * std::numbers::phi, 1) < share;
  };
  Eigen::VectorXd losses = Eigen::VectorXd::Zero(std::ssize(answers_));
  const auto shard_count = static_cast<int>(evidence_.size());
  std::array<DifficultyPriors, kFoldCount + 1> priors;
  std::vector<Eigen::Array2d> variances(whole().exercises.size());
#pragma omp parallel
  {
#pragma omp for schedule(dynamic) nowait
    for (int shard = 0; shard < shard_count; ++shard) {
      evidence_[shard].Clear();
      for (int student = shard; student < losses.size(); student += shard_count) {
        if (is_taken(student))
          losses(student) = evidence_[shard].AddStudent(whole(), answers_[student]);
      }
    }
#pragma omp for schedule(dynamic)
    for (int left_out = 0; left_out <= kFoldCount; ++left_out) {
      priors[left_out] =
          FitDifficultyPriors(models_[left_out], graphs_, calibration_.typical_exercises,
                              calibration_.max_neighbour_weight);
    }
#pragma omp for schedule(dynamic, 32)
    for (int exercise = 0; exercise < std::ssize(variances); ++exercise) {
      variances[exercise] = StepExercise(exercise, priors);
    }
#pragma omp for schedule(dynamic)
    for (Model& model : models_) FitTypicalExercises(model, calibration_.typical_exercises);
  }
  StepPriors(variances);
  is_first_step_ = false;
  return losses;
}

Eigen::Array2d CrossFit::StepExercise(int exercise, std::span<const DifficultyPriors> priors) {
  // The first step is taken whole, since the curves that it leaves have seen every fold.
  const double share = is_first_step_ ? 1 : options_.step_share;
  const double longest =
      is_first_step_ ? std::numeric_limits<double>::infinity() : calibration_.max_parameter_step;
  std::array<Quadratic<kCurveSize>, kFoldCount> by_fold;
  for (size_t i = 0; i < evidence_.size(); ++i)
    by_fold[i % kFoldCount] += evidence_[i].curves[exercise];
  Eigen::Matrix3d precision;
  for (int left_out = 0; left_out <= kFoldCount; ++left_out) {
    Quadratic<kCurveSize> sum;
    for (int fold = 0; fold < kFoldCount; ++fold) {
      if (fold != left_out) sum += by_fold[fold];
    }
    precision = sum.information.topLeftCorner<3, 3>();
    Model& model = models_[left_out];
    ResponseCurve& curve = model.exercises[exercise].curve;
    if (sum.information(0, 0) > 0) {
      sum.slope -= sum.information * ParametersOf(curve);
      CurvePrior prior({priors[left_out].means(exercise), priors[left_out].variance},
                       calibration_.discrimination);
      prior.precisions.tail<kCurveSize - 1>() = prior_precision_.tail<kCurveSize - 1>();
      StepCurve<kCurveSize>(curve, sum, prior, share, longest);
      continue;
    }
    if (curve.is_anchored) continue;
    // Serving treats an exercise that is newer than the model in the same way.
    ResponseCurve typical = model.typical.Curve(curve.relevance);
    typical.guess = curve.guess;
    typical.family = std::move(curve.family);
    curve = std::move(typical);
  }
  precision(0, 0) += 1 / whole().typical.difficulty_variance;
  precision.diagonal().tail<2>() += prior_precision_.segment<2>(1);
  return precision.inverse().diagonal().tail<2>();
}

// MacKay's update: the squared distances from the prior mean, over how many of them the data
// decide.
void CrossFit::StepPriors(std::span<const Eigen::Array2d> variances) {
  const double start = options_.variance_prior_exercises;
  Eigen::Array2d squares =
      start * Eigen::Array2d(calibration_.discrimination.variance, options_.carry_over_variance);
  Eigen::Array2d decided = Eigen::Array2d::Constant(start);
  for (size_t exercise = 0; exercise < variances.size(); ++exercise) {
    const ResponseCurve& curve = whole().exercises[exercise].curve;
    squares +=
        Eigen::Array2d(curve.discrimination - calibration_.discrimination.mean, curve.carry_over)
            .square();
    decided += 1 - variances[exercise] * prior_precision_.segment<2>(1).array();
  }
  prior_precision_.segment<2>(1) = decided / squares;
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
