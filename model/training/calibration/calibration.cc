#include "model/training/calibration/calibration.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "model/parameters/relevance.h"
#include "model/student/diagnosis.h"
#include "model/student/posterior.h"
#include "model/training/calibration/exercise_priors.h"
#include "model/training/calibration/prediction_tally.h"
#include "model/training/calibration/tree_covariance.h"

namespace cogd {
namespace {

// Posteriors are made for this many students at a time, which bounds their memory.
constexpr int kStudentsPerBlock = 512;

// Tempting wrong options can push the mean score below chance, and the curve must still reach it.
double GuessAt(const DataSet& data, int exercise, double mean_score) {
  constexpr double kMaxShareOfMean = 0.75;
  const auto found = data.catalogue.exercises.find(data.exercises.ids()[exercise]);
  if (found == data.catalogue.exercises.end()) return 0;
  return std::min(found->second.GuessChance(), kMaxShareOfMean * mean_score);
}

// One Newton step on a and b, for their expected log posterior.
void StepCurve(ResponseCurve& curve, Gaussian difficulty_prior,
               std::span<const int64_t> own_entries, std::span<const Entry> entries,
               std::span<const Gaussian> abilities, const CalibrationOptions& options) {
  const Eigen::Vector2d prior_precision(1 / options.discrimination.variance,
                                        1 / difficulty_prior.variance);
  Eigen::Vector2d slope = prior_precision.cwiseProduct(
      Eigen::Vector2d(options.discrimination.mean - curve.discrimination,
                      difficulty_prior.mean - curve.difficulty));
  Eigen::Matrix2d curvature = prior_precision.asDiagonal();
  for (const int64_t entry : own_entries) {
    const Gaussian ability = abilities[entry];
    const auto likelihood = WithGuessing(Integrate(curve.Logit(ability)), curve.guess);
    const Eigen::Vector2d direction(ability.mean, -1);
    slope += likelihood.Slope(entries[entry].value) * direction;
    curvature += likelihood.information * direction * direction.transpose();
    // A larger a also widens the logit, which costs likelihood.
    slope(0) -= curve.discrimination * ability.variance * likelihood.information;
    curvature(0, 0) += ability.variance * likelihood.information;
  }
  Eigen::Vector2d step = curvature.inverse() * slope;
  step /= std::max(1.0, step.lpNorm<Eigen::Infinity>() / options.max_parameter_step);
  curve.discrimination = std::clamp(curve.discrimination + step(0), options.discrimination.min,
                                    options.discrimination.max);
  curve.difficulty += step(1);
  curve.difficulty_variance = 1 / curvature(1, 1);
}

}  // namespace

Calibration::Calibration(const DataSet& data, std::vector<SparseRows> graphs,
                         const CalibrationOptions& options)
    : data_(&data),
      graphs_(std::move(graphs)),
      options_(options),
      abilities_(data.scores.entries.size(), Gaussian{0, 1}),
      entries_by_exercise_(data.exercises.size()) {
  for (int64_t entry = 0; entry < std::ssize(data.scores.entries); ++entry) {
    entries_by_exercise_[data.scores.entries[entry].column].push_back(entry);
  }
  // DCD's own difficulties are no safe start: on one exam for thousands they reach ±40.
  const std::vector<double> difficulties = PlainDifficulties(data);
  model_.tree = data.tree;
  model_.covariance = TreeCovariance(data.tree);
  model_.exercise_ids = data.exercises;
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    const Labels& labels = data.labels[exercise];
    model_.exercises.push_back({
        .curve = {.relevance = RelevanceOf(labels, {}, data.tree.leaf_count()),
                  .difficulty = difficulties[exercise],
                  .guess = GuessAt(data, exercise, Sigmoid(-difficulties[exercise]))},
        .labels = labels,
        .inferred = {},
        .response_count = std::ssize(entries_by_exercise_[exercise]),
    });
  }
  FitTypicalExercises(model_, options_.typical_exercises);
}

void Calibration::HideLabels(std::span<const int> exercises) {
  for (const int exercise : exercises) {
    if (exercise < data_->exercises.size()) model_.exercises[exercise].labels.given.clear();
  }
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
  FitTypicalExercises(model_, options_.typical_exercises);
}

void Calibration::Extrapolate() {
  Eigen::MatrixXd root = model_.covariance.llt().matrixL();
  Eigen::MatrixX2d curves(model_.exercises.size(), 2);
  for (int exercise = 0; exercise < curves.rows(); ++exercise) {
    const ResponseCurve& curve = model_.exercises[exercise].curve;
    curves.row(exercise) << curve.discrimination, curve.difficulty;
  }
  if (extrapolations_ > 0) {
    const double momentum =
        std::min(options_.max_momentum, extrapolations_ / (extrapolations_ + 3.0));
    const Eigen::MatrixXd root_ahead = root + momentum * (root - last_root_);
    model_.covariance = root_ahead * root_ahead.transpose();
    const Eigen::MatrixX2d ahead = curves + momentum * (curves - last_curves_);
    for (int exercise = 0; exercise < curves.rows(); ++exercise) {
      ResponseCurve& curve = model_.exercises[exercise].curve;
      curve.discrimination =
          std::clamp(ahead(exercise, 0), options_.discrimination.min, options_.discrimination.max);
      curve.difficulty = ahead(exercise, 1);
    }
  }
  ++extrapolations_;
  last_root_ = std::move(root);
  last_curves_ = std::move(curves);
}

Eigen::MatrixXd Calibration::UpdateStudents(AnswerEvidence* evidence) {
  const SparseRows& scores = data_->scores;
  const Eigen::MatrixXd& prior = model_.covariance;
  Eigen::MatrixXd excess = Eigen::MatrixXd::Zero(prior.rows(), prior.cols());
  PredictionTally tally;
  for (int first = 0; first < scores.row_count(); first += kStudentsPerBlock) {
    const int count = std::min(kStudentsPerBlock, scores.row_count() - first);
    std::vector<Posterior> posteriors(count, Posterior(prior, {}));
#pragma omp parallel for schedule(dynamic, 4)
    for (int student = first; student < first + count; ++student) {
      const std::span<const Entry> row = scores.Row(student);
      posteriors[student - first] =
          Posterior(prior, ObserveScores(model_, row),
                    std::span(abilities_).subspan(scores.starts[student], row.size()),
                    options_.posterior_steps);
    }
    int64_t entry = scores.starts[first];
    for (const Posterior& posterior : posteriors) {
      for (const Site& site : posterior.sites()) {
        const auto& [exercise, score] = scores.entries[entry];
        const ResponseCurve& curve = model_.exercises[exercise].curve;
        const Gaussian ability = LeaveOneOut(abilities_[entry++], site).Ability();
        tally.Add(score, Sigmoid(curve.ScoreLogit(curve.Logit(ability))));
      }
      excess(posterior.touched(), posterior.touched()) +=
          posterior.mean_shift() * posterior.mean_shift().transpose() - posterior.covariance_drop();
    }
    if (evidence != nullptr) evidence->Add(scores, first, posteriors);
  }
  tally.AppendTo(model_.record);
  return excess;
}

void Calibration::UpdateCovariance(const Eigen::MatrixXd& excess) {
  const Eigen::MatrixXd& old = model_.covariance;
  const double students = data_->scores.row_count();
  const Eigen::MatrixXd scatter =
      students * old + old * excess * old +
      options_.tree_shares_students * TreeCovariance(model_.tree) +
      options_.tree_shape_students * TreeCovarianceLike(model_.tree, old);
  model_.covariance =
      (scatter + scatter.transpose()) /
      (2 * (students + options_.tree_shares_students + options_.tree_shape_students));
}

void Calibration::UpdateExercises() {
  const DifficultyPriors priors = FitDifficultyPriors(model_, graphs_, options_.typical_exercises,
                                                      options_.max_neighbour_weight);
#pragma omp parallel for schedule(dynamic, 64)
  for (int exercise = 0; exercise < priors.means.size(); ++exercise) {
    StepCurve(model_.exercises[exercise].curve, {priors.means(exercise), priors.variance},
              entries_by_exercise_[exercise], data_->scores.entries, abilities_, options_);
  }
}

}  // namespace cogd
