#include "model/training/calibration/styles.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <Eigen/Cholesky>

#include "model/student/diagnosis.h"
#include "model/student/posterior.h"
#include "model/student/predictor.h"

namespace cogd {
namespace {

using Vector = Eigen::Array<float, kStyleCount, 1>;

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
    const LeaveOneOut without(posterior.Ability(curve.relevance), posterior.sites()[i]);
    logits[i] = static_cast<float>(curve.ScoreLogit(curve.Logit(without.Ability())));
  }
  return logits;
}

SparseRows LeftOutLogits(const Model& model, const DataSet& data) {
  const SparseRows& scores = data.scores;
  SparseRows logits = scores;
#pragma omp parallel for schedule(dynamic, 16)
  for (int student = 0; student < scores.row_count(); ++student) {
    int64_t place = scores.starts[student];
    for (const float logit : LeftOutLogits(model, ObserveScores(model, scores.Row(student)))) {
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
      const Likelihood<float> likelihood = LikelihoodAt(kappa * logit);
      const float weight = kappa * likelihood.information;
      slope += likelihood.Slope(score) * other.mean;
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

std::vector<Style> ToStyles(const std::vector<Factor>& exercises, double scale,
                            const StyleOptions& options) {
  const Vector strength = Moments(exercises).mean;
  std::vector<Style> styles(exercises.size());
  for (size_t exercise = 0; exercise < exercises.size(); ++exercise) {
    for (int style = 0; style < kStyleCount; ++style) {
      if (strength(style) < options.min_strength) continue;
      styles[exercise][style] = scale * exercises[exercise].mean(style);
    }
  }
  return styles;
}

// The log-loss of every `stride`-th student's answers, each predicted from their others.
double ValidationLoss(const Model& model, const std::vector<Style>& styles,
                      const SparseRows& scores, int stride) {
  std::vector<ResponseCurve> curves;
  for (size_t exercise = 0; exercise < styles.size(); ++exercise) {
    ResponseCurve curve = model.exercises[exercise].curve;
    curve.style = styles[exercise];
    curves.push_back(WithStyles(curve, GeneralDimension(model.tree) + 1));
  }
  Eigen::VectorXd losses = Eigen::VectorXd::Zero((scores.row_count() + stride - 1) / stride);
#pragma omp parallel for schedule(dynamic, 4)
  for (int student = 0; student < losses.size(); ++student) {
    std::vector<Observation> observations;
    for (const auto& [exercise, score] : scores.Row(student * stride)) {
      observations.push_back({&curves[exercise], score});
    }
    const std::vector<float> logits = LeftOutLogits(model, observations);
    for (size_t i = 0; i < logits.size(); ++i) {
      losses(student) += LogLoss(observations[i].score, Sigmoid(logits[i]));
    }
  }
  return losses.sum();
}

double BestScale(const Model& model, const std::vector<Factor>& exercises, const SparseRows& scores,
                 int stride, const StyleOptions& options) {
  std::vector<double> losses(options.scales.size());
  std::ranges::transform(options.scales, losses.begin(), [&](double scale) {
    return ValidationLoss(model, ToStyles(exercises, scale, options), scores, stride);
  });
  return options.scales[std::ranges::min_element(losses) - losses.begin()];
}

}  // namespace

std::vector<Style> FitStyles(const Model& model, const DataSet& data, uint64_t seed,
                             const StyleOptions& options) {
  const int exercise_count = data.exercises.size();
  const Answers by_student{data.scores, LeftOutLogits(model, data)};
  const Answers by_exercise{by_student.scores.Transposed(exercise_count),
                            by_student.offsets.Transposed(exercise_count)};
  std::vector<Factor> students(data.scores.row_count());
  std::vector<Factor> exercises(exercise_count);
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal(0, std::sqrt(options.start_variance));
  for (Factor& exercise : exercises) {
    for (float& value : exercise.mean) value = normal(random);
    exercise.variance.setZero();
  }

  const int stride = std::max(options.students_per_validation_student,
                              data.scores.row_count() / options.max_validation_students);
  float prior_variance = options.start_variance;
  double scale = 1;
  for (int iteration = 1; iteration <= options.iterations && scale > 0; ++iteration) {
    Step(students, exercises, by_student, 1);
    if (iteration <= options.iterations_before_validation) {
      for (size_t student = 0; student < students.size(); student += stride) {
        students[student] = {Vector::Zero(), Vector::Zero()};
      }
    }
    Step(exercises, students, by_exercise, prior_variance);
    const Factor moments = Moments(exercises);
    if ((moments.mean < options.min_strength).all()) break;
    if (iteration >= options.iterations_at_start_variance) {
      prior_variance = (moments.mean + moments.variance).mean();
    }
    if (iteration == options.iterations_before_validation) {
      scale = BestScale(model, exercises, data.scores, stride, options);
    }
  }
  return ToStyles(exercises, scale, options);
}

}  // namespace cogd
