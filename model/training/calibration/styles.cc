#include "model/training/calibration/styles.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>

#include <Eigen/Cholesky>

#include "model/course/shards.h"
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

Answers ByStudent(const SparseRows& scores, const Eigen::ArrayXf& left_out_chances) {
  constexpr float kMinChance = 1e-6;
  Answers answers{scores, scores};
  for (Eigen::Index entry = 0; entry < left_out_chances.size(); ++entry) {
    const float chance = std::clamp(left_out_chances(entry), kMinChance, 1 - kMinChance);
    answers.offsets.entries[entry].value = std::log(chance / (1 - chance));
  }
  return answers;
}

// One Newton step for the factors of some rows, given those of the columns.
void Step(RowRange range, std::vector<Factor>& rows, const std::vector<Factor>& columns,
          const Answers& answers, float prior_variance) {
  const std::vector<int64_t>& starts = answers.scores.starts;
  const int64_t first = starts[range.first];
  Eigen::ArrayXf means(starts[range.end] - first);
  Eigen::ArrayXf variances(means.size());
  for (int row = range.first; row < range.end; ++row) {
    const Factor& own = rows[row];
    const Vector own_square = own.mean.square() + own.variance;
    for (int64_t at = starts[row]; at < starts[row + 1]; ++at) {
      const auto [column, offset] = answers.offsets.entries[at];
      const Factor& other = columns[column];
      means(at - first) = offset + (own.mean * other.mean).sum();
      variances(at - first) =
          (own_square * other.variance + own.variance * other.mean.square()).sum();
    }
  }
  const Likelihood<Eigen::ArrayXf> likelihood = Integrate(means, variances);
  for (int row = range.first; row < range.end; ++row) {
    Vector shrinkage = Vector::Constant(1 / prior_variance);
    Vector slope = Vector::Zero();
    Eigen::Matrix<float, kStyleCount, kStyleCount> curvature = decltype(curvature)::Zero();
    for (int64_t at = starts[row]; at < starts[row + 1]; ++at) {
      const auto [column, score] = answers.scores.entries[at];
      const Factor& other = columns[column];
      const float weight = likelihood.information(at - first);
      slope += (score - likelihood.chance(at - first)) * other.mean;
      shrinkage += weight * other.variance;
      curvature.noalias() += (weight * other.mean).matrix() * other.mean.matrix().transpose();
    }
    curvature.diagonal().array() += shrinkage;
    Factor& own = rows[row];
    own.mean += curvature.llt().solve((slope - shrinkage * own.mean).matrix()).array();
    own.variance = curvature.diagonal().array().inverse();
  }
}

void Step(std::vector<Factor>& rows, const std::vector<Factor>& columns, const Answers& answers,
          float prior_variance) {
  constexpr int64_t kBatchSize = 2048;
  const std::vector<RowRange> batches =
      Shards(answers.scores, {0, answers.scores.row_count()}, kBatchSize);
#pragma omp parallel for schedule(dynamic) if (batches.size() > 1)
  for (const RowRange batch : batches) Step(batch, rows, columns, answers, prior_variance);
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
    const Posterior posterior(model.population, observations);
    for (size_t i = 0; i < observations.size(); ++i) {
      const ResponseCurve& curve = *observations[i].curve;
      losses(student) +=
          LogLoss(observations[i].score,
                  Sigmoid(curve.ScoreLogit(curve.Logit(posterior.AbilityWithout(i)))));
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
  const auto least = std::ranges::min_element(losses);
  if (options.scales[least - losses.begin()] == 0) return 0;
  // Scales that did nearly as well count too, or a few more answers could change the choice.
  double sum = 0;
  double total = 0;
  for (size_t i = 0; i < losses.size(); ++i) {
    const double weight = std::exp((*least - losses[i]) / options.near_loss);
    sum += weight * options.scales[i];
    total += weight;
  }
  return sum / total;
}

// The factors of both sides, and the answers that join them.
struct Factorisation {
  Factorisation(const DataSet& data, const Eigen::ArrayXf& left_out_chances)
      : by_student(ByStudent(data.scores, left_out_chances)),
        by_exercise{by_student.scores.Transposed(data.exercises.size()),
                    by_student.offsets.Transposed(data.exercises.size())},
        students(data.scores.row_count()),
        exercises(data.exercises.size()) {}

  void StepStudents() { Step(students, exercises, by_student, 1); }
  void StepExercises(float prior_variance) {
    Step(exercises, students, by_exercise, prior_variance);
  }

  float FittedVariance() const {
    const Factor moments = Moments(exercises);
    return (moments.mean + moments.variance).mean();
  }

  void WriteTo(Model& model, double scale, const StyleOptions& options) const {
    const std::vector<Style> styles = ToStyles(exercises, scale, options);
    for (const Style& style : styles) {
      if (!std::isfinite(std::reduce(style.begin(), style.end()))) {
        throw std::runtime_error("the styles diverged");
      }
    }
    for (size_t i = 0; i < styles.size(); ++i) model.exercises[i].curve.style = styles[i];
    model.record.style_scale = scale;
  }

  Answers by_student;
  Answers by_exercise;
  std::vector<Factor> students;
  std::vector<Factor> exercises;
};

}  // namespace

void FitStyles(Model& model, const DataSet& data, const Eigen::ArrayXf& left_out_chances,
               uint64_t seed, const StyleOptions& options) {
  Factorisation fit(data, left_out_chances);
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal(0, std::sqrt(options.start_variance));
  for (Factor& exercise : fit.exercises) {
    for (float& value : exercise.mean) value = normal(random);
    exercise.variance.setZero();
  }

  const int stride = std::max(options.students_per_validation_student,
                              data.scores.row_count() / options.max_validation_students);
  float prior_variance = options.start_variance;
  double scale = 1;
  for (int iteration = 1; iteration <= options.iterations && scale > 0; ++iteration) {
    fit.StepStudents();
    if (iteration <= options.iterations_before_validation) {
      for (size_t student = 0; student < fit.students.size(); student += stride) {
        fit.students[student] = {Vector::Zero(), Vector::Zero()};
      }
    }
    fit.StepExercises(prior_variance);
    if ((Moments(fit.exercises).mean < options.min_strength).all()) return;
    if (iteration >= options.iterations_at_start_variance) prior_variance = fit.FittedVariance();
    if (iteration == options.iterations_before_validation) {
      scale = BestScale(model, fit.exercises, data.scores, stride, options);
    }
  }
  fit.WriteTo(model, scale, options);
  model.record.style_variance = prior_variance;
}

void RefreshStyles(Model& model, const DataSet& data, const Eigen::ArrayXf& left_out_chances,
                   const StyleOptions& options) {
  const double scale = model.record.style_scale;
  if (scale == 0) return;
  const auto prior_variance = static_cast<float>(model.record.style_variance);
  Factorisation fit(data, left_out_chances);
  for (size_t i = 0; i < fit.exercises.size(); ++i) {
    const Exercise& exercise = model.exercises[i];
    // An answer gives a loading about this much information.
    constexpr float kInformation = 0.15;
    fit.exercises[i] = {
        (Eigen::Array<double, kStyleCount, 1>::Map(exercise.curve.style.data()) / scale)
            .cast<float>(),
        Vector::Constant(
            1 / (1 / prior_variance + kInformation * static_cast<float>(exercise.response_count)))};
  }
  fit.StepStudents();
  for (int iteration = 0; iteration < options.warm_iterations; ++iteration) {
    fit.StepStudents();
    fit.StepExercises(prior_variance);
  }
  fit.WriteTo(model, scale, options);
}

}  // namespace cogd
