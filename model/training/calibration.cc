#include "model/training/calibration.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/LU>

#include "model/diagnosis.h"
#include "model/posterior.h"
#include "model/relevance.h"
#include "model/training/exercise_prior.h"

namespace cogd {
namespace {

// Posteriors are made for this many students at a time, which bounds their memory.
constexpr int kStudentsPerBlock = 512;
// Each E-step goes on from where the last one stopped, so it need not converge by itself.
constexpr int kPosteriorSteps = 2;
// The priors on Σ and on the typical exercises, as the amount of data that they are worth.
constexpr double kTreePriorStudents = 50;
constexpr double kTypicalPriorExercises = 3;
constexpr double kMaxParameterStep = 1;

// One Newton step on a and b, for their expected log posterior.
void StepCurve(ResponseCurve& curve, const ResponseCurve& typical,
               std::span<const int64_t> own_entries, std::span<const Entry> entries,
               std::span<const Gaussian> abilities) {
  const Eigen::Vector2d prior_precision(1 / kDiscriminationVariance,
                                        1 / typical.difficulty_variance);
  Eigen::Vector2d slope = prior_precision.cwiseProduct(Eigen::Vector2d(
      kDiscriminationMean - curve.discrimination, typical.difficulty - curve.difficulty));
  Eigen::Matrix2d curvature = prior_precision.asDiagonal();
  for (const int64_t entry : own_entries) {
    const Gaussian ability = abilities[entry];
    const SigmoidExpectation expected = ExpectSigmoid(curve.Logit(ability));
    const Eigen::Vector2d direction(ability.mean, -1);
    slope += (entries[entry].value - expected.value) * direction;
    curvature += expected.slope * direction * direction.transpose();
    // A larger a also widens the logit, which costs likelihood.
    slope(0) -= curve.discrimination * ability.variance * expected.slope;
    curvature(0, 0) += ability.variance * expected.slope;
  }
  Eigen::Vector2d step = curvature.inverse() * slope;
  step /= std::max(1.0, step.lpNorm<Eigen::Infinity>() / kMaxParameterStep);
  curve.discrimination =
      std::clamp(curve.discrimination + step(0), kMinDiscrimination, kMaxDiscrimination);
  curve.difficulty += step(1);
  curve.difficulty_variance = 1 / curvature(1, 1);
}

}  // namespace

Eigen::MatrixXd TreeCovariance(const ConceptTree& tree) {
  const int size = GeneralDimension(tree) + 1;
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Constant(size, size, 0.5);
  // The chapters' quarter is split evenly among the levels.
  for (int level = 0; level < tree.depth() - 1; ++level) {
    for (const std::vector<int>& group : tree.GroupsAt(level)) {
      covariance(group, group).array() += 0.25 / (tree.depth() - 1);
    }
  }
  covariance.diagonal().setOnes();
  covariance(size - 1, size - 1) = 0.6;
  return covariance;
}

Calibration::Calibration(const DataSet& data, std::span<const double> difficulties)
    : data_(&data),
      tree_covariance_(TreeCovariance(data.tree)),
      abilities_(data.scores.entries.size(), Gaussian{0, 1}),
      entries_by_exercise_(data.exercises.size()) {
  for (int64_t entry = 0; entry < std::ssize(data.scores.entries); ++entry) {
    entries_by_exercise_[data.scores.entries[entry].column].push_back(entry);
  }
  model_.tree = data.tree;
  model_.covariance = tree_covariance_;
  model_.exercise_ids = data.exercises;
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    const Labels& labels = data.labels[exercise];
    model_.exercises.push_back({
        .curve = {.relevance = RelevanceOf(labels, {}, data.tree.leaf_count()),
                  .difficulty = difficulties[exercise]},
        .labels = labels,
        .inferred = {},
        .response_count = std::ssize(entries_by_exercise_[exercise]),
    });
  }
  UpdateTypicalExercises();
}

void Calibration::SetConcepts(std::vector<std::vector<ConceptWeight>> inferred) {
  const int leaf_count = model_.tree.leaf_count();
  Eigen::VectorXd shares = Eigen::VectorXd::Ones(leaf_count);
  for (size_t i = 0; i < inferred.size(); ++i) {
    Exercise& exercise = model_.exercises[i];
    exercise.inferred = std::move(inferred[i]);
    exercise.curve.relevance = RelevanceOf(exercise.labels, exercise.inferred, leaf_count);
    for (const ConceptWeight& part : exercise.curve.relevance) {
      if (part.dimension < leaf_count) shares(part.dimension) += part.weight;
    }
  }
  model_.unknown_exercise.inferred = LikeliestConcepts(shares, {});
}

void Calibration::Iterate(AnswerEvidence* evidence) {
  UpdateCovariance(UpdateStudents(evidence));
  UpdateExercises();
  UpdateTypicalExercises();
}

Eigen::MatrixXd Calibration::UpdateStudents(AnswerEvidence* evidence) {
  const SparseRows& scores = data_->scores;
  const Eigen::MatrixXd& prior = model_.covariance;
  Eigen::MatrixXd excess = Eigen::MatrixXd::Zero(prior.rows(), prior.cols());
  for (int first = 0; first < scores.row_count(); first += kStudentsPerBlock) {
    const int count = std::min(kStudentsPerBlock, scores.row_count() - first);
    std::vector<Posterior> posteriors(count, Posterior(prior, {}));
#pragma omp parallel for schedule(dynamic, 4)
    for (int student = first; student < first + count; ++student) {
      const std::span<const Entry> row = scores.Row(student);
      posteriors[student - first] = Posterior(
          prior, Observe(model_, row),
          std::span(abilities_).subspan(scores.starts[student], row.size()), kPosteriorSteps);
    }
    for (const Posterior& posterior : posteriors) {
      excess(posterior.touched(), posterior.touched()) +=
          posterior.mean_shift() * posterior.mean_shift().transpose() - posterior.covariance_drop();
    }
    if (evidence != nullptr) evidence->Add(scores, first, posteriors);
  }
  return excess;
}

void Calibration::UpdateCovariance(const Eigen::MatrixXd& excess) {
  const Eigen::MatrixXd& old = model_.covariance;
  const double students = data_->scores.row_count();
  const Eigen::MatrixXd scatter =
      students * old + old * excess * old + kTreePriorStudents * tree_covariance_;
  model_.covariance = (scatter + scatter.transpose()) / (2 * (students + kTreePriorStudents));
}

void Calibration::UpdateExercises() {
#pragma omp parallel for schedule(dynamic, 16)
  for (size_t exercise = 0; exercise < model_.exercises.size(); ++exercise) {
    ResponseCurve& curve = model_.exercises[exercise].curve;
    StepCurve(curve, model_.typical.Curve(curve.relevance), entries_by_exercise_[exercise],
              data_->scores.entries, abilities_);
  }
}

void Calibration::UpdateTypicalExercises() {
  const auto exercise_count = static_cast<double>(model_.exercises.size());
  const Eigen::Index size = model_.covariance.rows();
  Eigen::Vector2d overall = Eigen::Vector2d::Zero();
  Eigen::MatrixX2d sums = Eigen::MatrixX2d::Zero(size, 2);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Constant(size, kTypicalPriorExercises);
  for (const Exercise& exercise : model_.exercises) {
    const Eigen::Vector2d parameters(exercise.curve.discrimination, exercise.curve.difficulty);
    overall += parameters / exercise_count;
    for (const ConceptWeight& part : exercise.curve.relevance) {
      sums.row(part.dimension) += part.weight * parameters;
      weights(part.dimension) += part.weight;
    }
  }
  sums.rowwise() += kTypicalPriorExercises * overall.transpose();
  TypicalExercises& typical = model_.typical;
  typical.discrimination = sums.col(0).array() / weights;
  typical.difficulty = sums.col(1).array() / weights;
  typical.discrimination(size - 1) = overall(0);
  typical.difficulty(size - 1) = overall(1);

  double scatter = kTypicalPriorExercises;  // As if that many lay 1 from their typical difficulty.
  for (const Exercise& exercise : model_.exercises) {
    const ResponseCurve& curve = exercise.curve;
    scatter += std::pow(curve.difficulty - typical.Curve(curve.relevance).difficulty, 2) +
               curve.difficulty_variance;
  }
  typical.difficulty_variance = scatter / (exercise_count + kTypicalPriorExercises);
  model_.unknown_exercise.curve = typical.Curve({{GeneralDimension(model_.tree), 1.0}});
}

}  // namespace cogd
