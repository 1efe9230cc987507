#include "model/training/styles.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <Eigen/Cholesky>

#include "model/diagnosis.h"
#include "model/posterior.h"
#include "model/predictor.h"

namespace cogd {
namespace {

using Vector = Eigen::Array<float, kStyleCount, 1>;

constexpr int kIterations = 40;
constexpr float kStartVariance = 0.15;
// Fitted from the start, τ would shrink to nothing before the styles have formed.
constexpr int kIterationsAtStartVariance = 10;
// Of the mean square of a style's v. Below it, the style moves no prediction that matters.
constexpr float kMinStrength = 0.001;
// Some students, the judges, are left out of the first iterations. Their answers choose the scale.
constexpr int kIterationsWithoutJudges = 30;
constexpr int kStudentsPerJudge = 10;
constexpr int kMaxJudges = 2000;
constexpr std::array<double, 4> kScales = {0, 0.5, 0.75, 1};

// Two matrices with the same entries.
struct Answers {
  SparseRows scores;
  SparseRows offsets;  // The model's logits.
};

struct Factor {
  Vector mean = Vector::Zero();
  Vector variance = Vector::Ones();
};

// The logit of each of a student's answers, as their other answers predict it.
std::vector<float> LeftOutLogits(const Model& model, std::span<const Observation> observations) {
  const Posterior posterior(model.covariance, observations);
  std::vector<float> logits(observations.size());
  for (size_t i = 0; i < observations.size(); ++i) {
    const ResponseCurve& curve = *observations[i].curve;
    const Gaussian with = posterior.Ability(curve.relevance);
    const auto [precision, shift] = posterior.sites()[i];
    const double variance = 1 / (1 / with.variance - precision);
    const Gaussian logit = curve.Logit({variance * (with.mean / with.variance - shift), variance});
    logits[i] = Kappa(static_cast<float>(logit.variance)) * static_cast<float>(logit.mean);
  }
  return logits;
}

SparseRows LeftOutLogits(const Model& model, const SparseRows& scores) {
  SparseRows logits = scores;
#pragma omp parallel for schedule(dynamic, 16)
  for (int student = 0; student < scores.row_count(); ++student) {
    int64_t place = scores.starts[student];
    for (const float logit : LeftOutLogits(model, Observe(model, scores.Row(student)))) {
      logits.entries[place++].value = logit;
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

std::vector<Style> ToStyles(const std::vector<Factor>& exercises, double scale) {
  const Vector strength = Moments(exercises).mean;
  std::vector<Style> styles(exercises.size());
  for (size_t exercise = 0; exercise < exercises.size(); ++exercise) {
    for (int style = 0; style < kStyleCount; ++style) {
      if (strength(style) < kMinStrength) continue;
      styles[exercise][style] = scale * exercises[exercise].mean(style);
    }
  }
  return styles;
}

// The log-loss of every `stride`-th student's answers, each predicted from their others.
double JudgesLoss(const Model& model, const std::vector<Style>& styles, const SparseRows& scores,
                  int stride) {
  std::vector<ResponseCurve> curves;
  for (size_t exercise = 0; exercise < styles.size(); ++exercise) {
    ResponseCurve curve = model.exercises[exercise].curve;
    curve.style = styles[exercise];
    curves.push_back(WithStyles(curve, GeneralDimension(model.tree) + 1));
  }
  Eigen::VectorXd losses = Eigen::VectorXd::Zero((scores.row_count() + stride - 1) / stride);
#pragma omp parallel for schedule(dynamic, 4)
  for (int judge = 0; judge < losses.size(); ++judge) {
    std::vector<Observation> observations;
    for (const auto& [exercise, score] : scores.Row(judge * stride)) {
      observations.push_back({&curves[exercise], score});
    }
    const std::vector<float> logits = LeftOutLogits(model, observations);
    for (size_t i = 0; i < logits.size(); ++i) {
      losses(judge) += (1 - observations[i].score) * logits[i] - std::log(Sigmoid(logits[i]));
    }
  }
  return losses.sum();
}

double BestScale(const Model& model, const std::vector<Factor>& exercises, const SparseRows& scores,
                 int stride) {
  std::array<double, kScales.size()> losses{};
  std::ranges::transform(kScales, losses.begin(), [&](double scale) {
    return JudgesLoss(model, ToStyles(exercises, scale), scores, stride);
  });
  return kScales[std::ranges::min_element(losses) - losses.begin()];
}

}  // namespace

std::vector<Style> FitStyles(const Model& model, const DataSet& data, uint64_t seed) {
  const int exercise_count = data.exercises.size();
  const Answers by_student{data.scores, LeftOutLogits(model, data.scores)};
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

  const int stride = std::max(kStudentsPerJudge, data.scores.row_count() / kMaxJudges);
  float prior_variance = kStartVariance;
  double scale = 1;
  for (int iteration = 1; iteration <= kIterations && scale > 0; ++iteration) {
    Step(students, exercises, by_student, 1);
    if (iteration <= kIterationsWithoutJudges) {
      for (size_t judge = 0; judge < students.size(); judge += stride) {
        students[judge] = {Vector::Zero(), Vector::Zero()};
      }
    }
    Step(exercises, students, by_exercise, prior_variance);
    const Factor moments = Moments(exercises);
    if ((moments.mean < kMinStrength).all()) break;
    if (iteration >= kIterationsAtStartVariance) {
      prior_variance = (moments.mean + moments.variance).mean();
    }
    if (iteration == kIterationsWithoutJudges) {
      scale = BestScale(model, exercises, data.scores, stride);
    }
  }
  return ToStyles(exercises, scale);
}

}  // namespace cogd
