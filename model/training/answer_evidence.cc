#include "model/training/answer_evidence.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/training/exercise_prior.h"

namespace cogd {
namespace {

// More answers to one exercise would cost time and float precision, and settle nothing further.
constexpr int64_t kMaxAnswers = 5000;
// An answer costs time for every concept, so in a very large course each exercise gets fewer.
constexpr int64_t kMaxAnswersTimesConcepts = 2'000'000'000;
constexpr int64_t kMinAnswers = 200;
// Exercises are dealt to this many owners, so threads never share a sum and the order of adding
// does not depend on their number.
constexpr int kOwners = 16;
// No model fits real answers exactly, so evidence is not trusted to grow in step with them.
constexpr float kTrustedAnswers = 100;

}  // namespace

AnswerEvidence::AnswerEvidence(const Model& model)
    : model_(&model),
      answers_wanted_(std::clamp(
          kMaxAnswersTimesConcepts / std::ssize(model.exercises) / model.tree.leaf_count(),
          kMinAnswers, kMaxAnswers)),
      answer_counts_(model.exercises.size()),
      value_(ConceptScores::Zero(std::ssize(model.exercises), model.tree.leaf_count())),
      slope_a_(value_),
      slope_b_(value_),
      curvature_aa_(value_),
      curvature_ab_(value_),
      curvature_bb_(value_) {}

AnswerEvidence::Beliefs AnswerEvidence::Expand(const Posterior& posterior) const {
  const Eigen::MatrixXd& prior = model_->covariance;
  const std::vector<int>& touched = posterior.touched();
  const Eigen::MatrixXd links = prior(Eigen::seqN(0, prior.rows()), touched);
  const Eigen::MatrixXd dropped = links * posterior.covariance_drop();
  const Eigen::VectorXd variances = prior.diagonal() - dropped.cwiseProduct(links).rowwise().sum();
  const Eigen::MatrixXd prior_of_touched = prior(touched, touched);
  return {(links * posterior.mean_shift()).cast<float>(), variances.cast<float>(),
          (links - dropped * prior_of_touched).cast<float>()};
}

void AnswerEvidence::Add(const SparseRows& scores, int first_student,
                         std::span<const Posterior> posteriors) {
  const int count = static_cast<int>(posteriors.size());
  std::vector<Beliefs> beliefs(count);
#pragma omp parallel for schedule(dynamic)
  for (int student = 0; student < count; ++student) {
    if (std::ranges::any_of(scores.Row(first_student + student), [&](const Entry& answer) {
          return answer_counts_[answer.column] < answers_wanted_;
        })) {
      beliefs[student] = Expand(posteriors[student]);
    }
  }

#pragma omp parallel for schedule(dynamic)
  for (int owner = 0; owner < kOwners; ++owner) {
    for (int student = 0; student < count; ++student) {
      const std::span<const Entry> answers = scores.Row(first_student + student);
      for (size_t i = 0; i < answers.size(); ++i) {
        const int exercise = answers[i].column;
        if (exercise % kOwners != owner || answer_counts_[exercise] == answers_wanted_) continue;
        ++answer_counts_[exercise];
        AddAnswer(answers[i], posteriors[student], posteriors[student].sites()[i],
                  beliefs[student]);
      }
    }
  }
}

void AnswerEvidence::AddAnswer(const Entry& answer, const Posterior& posterior,
                               const Posterior::Site& site, const Beliefs& beliefs) {
  const int exercise = answer.column;
  const ResponseCurve& curve = model_->exercises[exercise].curve;

  // Divide the answer's site out of the posterior, which changes it only along Cov(θ, r · θ).
  Eigen::ArrayXf link = Eigen::ArrayXf::Zero(beliefs.means.size());
  for (const ConceptWeight& part : curve.relevance) {
    const auto place =
        std::ranges::lower_bound(posterior.touched(), part.dimension) - posterior.touched().begin();
    link += static_cast<float>(part.weight) * beliefs.covariance.col(place).array();
  }
  Gaussian ability;
  for (const ConceptWeight& part : curve.relevance) {
    ability.mean += part.weight * beliefs.means(part.dimension);
    ability.variance += part.weight * link(part.dimension);
  }
  const double gain = 1 / (1 - site.precision * ability.variance);
  const auto mean_step = static_cast<float>(gain * (site.precision * ability.mean - site.shift));
  const auto variance_step = static_cast<float>(gain * site.precision);
  const Eigen::Index leaves = value_.cols();
  const Eigen::ArrayXf means = (beliefs.means + mean_step * link).head(leaves);
  const auto variances = (beliefs.variances + variance_step * link.square()).head(leaves);

  // E[σ(z)] ≈ σ(κ E[z]), with κ = 1 / √(1 + π Var[z] / 8).
  const auto a = static_cast<float>(curve.discrimination);
  const Eigen::ArrayXf kappa = (1 + std::numbers::pi_v<float> / 8 * a * a * variances).rsqrt();
  const Eigen::ArrayXf logits =
      (kappa * (a * means - static_cast<float>(curve.difficulty))).min(30).max(-30);
  const Eigen::ArrayXf chances = (1 + (-logits).exp()).inverse();
  const Eigen::ArrayXf by_a = kappa * means - logits * (1 - kappa.square()) / a;
  const auto by_b = -kappa;
  const auto errors = answer.value - chances;
  const auto information = chances * (1 - chances);

  value_.row(exercise).array() += chances.log() - (1 - answer.value) * logits;
  slope_a_.row(exercise).array() += errors * by_a;
  slope_b_.row(exercise).array() += errors * by_b;
  curvature_aa_.row(exercise).array() += information * by_a.square();
  curvature_ab_.row(exercise).array() += information * by_a * by_b;
  curvature_bb_.row(exercise).array() += information * by_b.square();
}

ConceptScores AnswerEvidence::Scores() const {
  const TypicalExercises& typical = model_->typical;
  ConceptScores scores(value_.rows(), value_.cols());
#pragma omp parallel for
  for (int exercise = 0; exercise < scores.rows(); ++exercise) {
    const ResponseCurve& curve = model_->exercises[exercise].curve;
    for (int leaf = 0; leaf < scores.cols(); ++leaf) {
      const double excess_b = curve.difficulty - typical.difficulty(leaf);
      const double value =
          value_(exercise, leaf) - excess_b * excess_b / (2 * typical.difficulty_variance);
      const double slope_a = slope_a_(exercise, leaf) -
                             (curve.discrimination - kDiscriminationMean) / kDiscriminationVariance;
      const double slope_b = slope_b_(exercise, leaf) - excess_b / typical.difficulty_variance;
      const double aa = curvature_aa_(exercise, leaf) + 1 / kDiscriminationVariance;
      const double ab = curvature_ab_(exercise, leaf);
      const double bb = curvature_bb_(exercise, leaf) + 1 / typical.difficulty_variance;
      const double determinant = aa * bb - ab * ab;
      const double newton_gain =
          (bb * slope_a * slope_a - 2 * ab * slope_a * slope_b + aa * slope_b * slope_b) /
          (2 * determinant);
      scores(exercise, leaf) = static_cast<float>(value + newton_gain - std::log(determinant) / 2);
    }
    scores.row(exercise).array() -= scores.row(exercise).maxCoeff();
    scores.row(exercise) /=
        std::sqrt(1 + static_cast<float>(answer_counts_[exercise]) / kTrustedAnswers);
  }
  return scores;
}

}  // namespace cogd
