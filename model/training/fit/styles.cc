#include "model/training/fit/styles.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

#include <Eigen/LU>

#include "model/course/shards.h"
#include "model/student/posterior.h"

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
[[gnu::flatten]] void Step(RowRange range, std::vector<Factor>& rows,
                           const std::vector<Factor>& columns, const Answers& answers,
                           float prior_variance) {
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
  const Logistic<Eigen::ArrayXf> likelihood = Moderate(means, variances);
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
    own.mean += (curvature.inverse() * (slope - shrinkage * own.mean).matrix()).array();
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

void SetStyles(Model& model, const std::vector<Factor>& exercises, double scale,
               const StyleOptions& options) {
  const Vector strength = Moments(exercises).mean;
  for (size_t exercise = 0; exercise < exercises.size(); ++exercise) {
    Eigen::Array<double, kStyleCount, 1>::Map(model.exercises[exercise].curve.style.data()) =
        (strength < options.min_strength)
            .select(0, scale * exercises[exercise].mean.cast<double>());
  }
}

// The log-loss of every `stride`-th student's answers, each predicted from their others.
double ValidationLoss(const Model& model, const SparseRows& scores, int stride) {
  Eigen::VectorXd losses = Eigen::VectorXd::Zero((scores.row_count() + stride - 1) / stride);
#pragma omp parallel for schedule(dynamic, 4)
  for (int student = 0; student < losses.size(); ++student) {
    const std::vector<Observation> observations =
        ObserveScores(model, scores.Row(student * stride));
    std::vector<Gaussian> left_out;
    Posterior(model.population, observations, Styles::kUsed, &left_out);
    for (size_t i = 0; i < observations.size(); ++i) {
      losses(student) +=
          LogLoss(observations[i].score, observations[i].curve->ExpectedScore(left_out[i]));
    }
  }
  return losses.sum();
}

double BestScale(Model model, const std::vector<Factor>& exercises, const SparseRows& scores,
                 int stride, const StyleOptions& options) {
  const auto scales = Eigen::ArrayXd::Map(options.scales.data(), std::ssize(options.scales));
  Eigen::ArrayXd losses(scales.size());
  for (int i = 0; i < scales.size(); ++i) {
    SetStyles(model, exercises, scales(i), options);
    losses(i) = ValidationLoss(model, scores, stride);
  }
  Eigen::Index best = 0;
  const double least = losses.minCoeff(&best);
  if (scales(best) == 0) return 0;
  // Scales that did nearly as well count too, or a few more answers could change the choice.
  const Eigen::ArrayXd weights = ((least - losses) / options.near_loss).exp();
  return (weights * scales).sum() / weights.sum();
}

std::vector<Factor> StartOfExercises(const Model& model, bool is_warm, uint64_t seed,
                                     float prior_variance) {
  constexpr float kInformation = 0.15;  // About what an answer gives a loading.
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal(0, std::sqrt(prior_variance));
  std::vector<Factor> factors;
  for (const Exercise& exercise : model.exercises) {
    Factor& factor = factors.emplace_back();
    for (int style = 0; style < kStyleCount; ++style) {
      factor.mean(style) =
          is_warm ? static_cast<float>(exercise.curve.style[style] / model.record.style_scale)
                  : normal(random);
    }
    const float information = kInformation * static_cast<float>(exercise.response_count);
    factor.variance.setConstant(is_warm ? 1 / (1 / prior_variance + information) : 0);
  }
  return factors;
}

}  // namespace

void FitStyles(Model& model, const DataSet& data, const Eigen::ArrayXf& left_out_chances,
               bool is_warm, uint64_t seed, const StyleOptions& options) {
  double scale = is_warm ? model.record.style_scale : 1;
  if (scale == 0) return;
  float prior_variance =
      is_warm ? static_cast<float>(model.record.style_variance) : options.start_variance;
  const Answers by_student = ByStudent(data.scores, left_out_chances);
  const Answers by_exercise{by_student.scores.Transposed(data.exercises.size()),
                            by_student.offsets.Transposed(data.exercises.size())};
  std::vector<Factor> exercises = StartOfExercises(model, is_warm, seed, prior_variance);
  std::vector<Factor> students(data.scores.row_count());
  if (is_warm) Step(students, exercises, by_student, 1);

  const int stride = std::max(options.students_per_validation_student,
                              data.scores.row_count() / options.max_validation_students);
  const int first = is_warm ? options.iterations - options.warm_iterations + 1 : 1;
  for (int iteration = first; iteration <= options.iterations && scale > 0; ++iteration) {
    Step(students, exercises, by_student, 1);
    if (iteration <= options.iterations_before_validation) {
      for (size_t student = 0; student < students.size(); student += stride) {
        students[student] = {Vector::Zero(), Vector::Zero()};
      }
    }
    Step(exercises, students, by_exercise, prior_variance);
    if (is_warm) continue;
    const Factor moments = Moments(exercises);
    if ((moments.mean < options.min_strength).all()) return;
    if (iteration >= options.iterations_at_start_variance) {
      prior_variance = (moments.mean + moments.variance).mean();
    }
    if (iteration == options.iterations_before_validation) {
      scale = BestScale(model, exercises, data.scores, stride, options);
    }
  }
  if (!Moments(exercises).mean.allFinite()) throw std::runtime_error("the styles diverged");
  SetStyles(model, exercises, scale, options);
  model.record.style_scale = scale;
  model.record.style_variance = prior_variance;
}

}  // namespace cogd
