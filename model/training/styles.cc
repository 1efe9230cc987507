#include "model/training/styles.h"

#include <cmath>
#include <numbers>
#include <random>

#include <Eigen/Cholesky>

#include "model/diagnosis.h"
#include "model/posterior.h"

namespace cogd {
namespace {

using Vector = Eigen::Array<float, kStyleCount, 1>;

constexpr int kIterations = 40;
constexpr float kStartVariance = 0.15;
// Fitted from the start, τ would shrink to nothing before the styles have formed.
constexpr int kIterationsAtStartVariance = 10;
// Of the mean square of a style's v. Below it, the style moves no prediction that matters.
constexpr float kMinStrength = 0.001;

// Two matrices with the same entries.
struct Answers {
  SparseRows scores;
  SparseRows offsets;  // The model's logits.
};

struct Factor {
  Vector mean = Vector::Zero();
  Vector variance = Vector::Ones();
};

// The logit whose sigmoid is about the mean of σ(z), for z of this variance, is κ times z's mean.
float Kappa(float variance) { return 1 / std::sqrt(1 + std::numbers::pi_v<float> / 8 * variance); }

SparseRows LogitsWithoutOwnAnswer(const Model& model, const SparseRows& scores) {
  SparseRows logits = scores;
#pragma omp parallel for schedule(dynamic, 16)
  for (int student = 0; student < scores.row_count(); ++student) {
    const std::vector<Observation> observations = Observe(model, scores.Row(student));
    const Posterior posterior(model.covariance, observations);
    for (size_t i = 0; i < observations.size(); ++i) {
      const ResponseCurve& curve = *observations[i].curve;
      const Gaussian with = posterior.Ability(curve.relevance);
      const auto [precision, shift] = posterior.sites()[i];
      const double variance = 1 / (1 / with.variance - precision);
      const Gaussian logit =
          curve.Logit({variance * (with.mean / with.variance - shift), variance});
      logits.entries[scores.starts[student] + i].value =
          Kappa(static_cast<float>(logit.variance)) * static_cast<float>(logit.mean);
    }
  }
  return logits;
}

// One Newton step for the factor of each row, given those of the columns.
void Step(std::vector<Factor>& rows, const std::vector<Factor>& columns, const Answers& answers,
          float prior_variance) {
#pragma omp parallel for schedule(dynamic, 64)
  for (int row = 0; row < answers.scores.row_count(); ++row) {
    Factor& own = rows[row];
    const Vector own_square = own.mean.square() + own.variance;
    Vector shrinkage = Vector::Constant(1 / prior_variance);
    Vector slope = Vector::Zero();
    Eigen::Matrix<float, kStyleCount, kStyleCount> curvature = decltype(curvature)::Zero();
    for (int64_t at = answers.scores.starts[row]; at < answers.scores.starts[row + 1]; ++at) {
      const auto [column, score] = answers.scores.entries[at];
      const Factor& other = columns[column];
      const float kappa =
          Kappa((own_square * other.variance + own.variance * other.mean.square()).sum());
      const float logit = answers.offsets.entries[at].value + (own.mean * other.mean).sum();
      const float chance = 1 / (1 + std::exp(-logit * kappa));
      const float weight = kappa * chance * (1 - chance);
      slope += (score - chance) * other.mean;
      shrinkage += weight * other.variance;
      curvature.noalias() += (weight * other.mean).matrix() * other.mean.matrix().transpose();
    }
    curvature.diagonal().array() += shrinkage;
    own.mean += curvature.llt().solve((slope - shrinkage * own.mean).matrix()).array();
    own.variance = curvature.diagonal().array().inverse();
  }
}

// The mean of the squared means, and the mean of the variances.
Factor Moments(const std::vector<Factor>& factors) {
  Factor moments{Vector::Zero(), Vector::Zero()};
  for (const Factor& factor : factors) {
    moments.mean += factor.mean.square() / static_cast<float>(factors.size());
    moments.variance += factor.variance / static_cast<float>(factors.size());
  }
  return moments;
}

}  // namespace

std::vector<Style> FitStyles(const Model& model, const DataSet& data, uint64_t seed) {
  const int exercise_count = data.exercises.size();
  const Answers by_student{data.scores, LogitsWithoutOwnAnswer(model, data.scores)};
  const Answers by_exercise{by_student.scores.Transposed(exercise_count),
                            by_student.offsets.Transposed(exercise_count)};
  std::vector<Factor> students(data.scores.row_count());
  std::vector<Factor> exercises(exercise_count);
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal(0, std::sqrt(kStartVariance));
  for (Factor& exercise : exercises) {
    for (float& value : exercise.mean) value = normal(random);
    exercise.variance.setZero();
  }

  float prior_variance = kStartVariance;
  Vector strength;
  for (int iteration = 1; iteration <= kIterations; ++iteration) {
    Step(students, exercises, by_student, 1);
    Step(exercises, students, by_exercise, prior_variance);
    const Factor moments = Moments(exercises);
    strength = moments.mean;
    if ((strength < kMinStrength).all()) break;
    if (iteration >= kIterationsAtStartVariance)
      prior_variance = (strength + moments.variance).mean();
  }

  std::vector<Style> styles(exercise_count);
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    for (int style = 0; style < kStyleCount; ++style) {
      if (strength(style) >= kMinStrength)
        styles[exercise][style] = exercises[exercise].mean(style);
    }
  }
  return styles;
}

}  // namespace cogd
