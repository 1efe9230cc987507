#include "model/training/label_sources/answer_evidence.h"

#include <algorithm>
#include <cmath>

namespace cogd {
namespace {

// Exercises are split into this many shards. Threads then never share a sum, and the order of
// adding does not depend on the number of threads.
constexpr int kShards = 16;

}  // namespace

AnswerEvidence::AnswerEvidence(const Model& model, const DiscriminationPrior& discrimination,
                               const EvidenceOptions& options)
    : model_(&model),
      discrimination_(discrimination),
      options_(options),
      answers_wanted_(std::clamp(options.max_answers_times_concepts / std::ssize(model.exercises) /
                                     model.tree.leaf_count(),
                                 options.min_answers, options.max_answers)),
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
  for (int shard = 0; shard < kShards; ++shard) {
    for (int student = 0; student < count; ++student) {
      const std::span<const Entry> answers = scores.Row(first_student + student);
      for (size_t i = 0; i < answers.size(); ++i) {
        const int exercise = answers[i].column;
        if (exercise % kShards != shard || answer_counts_[exercise] == answers_wanted_) continue;
        ++answer_counts_[exercise];
        AddAnswer(answers[i], posteriors[student], posteriors[student].sites()[i],
                  beliefs[student]);
      }
    }
  }
}

void AnswerEvidence::AddAnswer(const Entry& answer, const Posterior& posterior, const Site& site,
                               const Beliefs& beliefs) {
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
  const LeaveOneOut without(ability, site);
  const auto mean_step = static_cast<float>(without.mean_step());
  const auto variance_step = static_cast<float>(without.variance_step());
  const Eigen::Index leaves = value_.cols();
  const Eigen::ArrayXf means = (beliefs.means + mean_step * link).head(leaves);
  const auto variances = (beliefs.variances + variance_step * link.square()).head(leaves);

  const auto a = static_cast<float>(curve.discrimination);
  const Eigen::ArrayXf kappa = Kappa(a * a * variances);
  const Eigen::ArrayXf logits =
      (kappa * (a * means - static_cast<float>(curve.difficulty))).min(30).max(-30);
  const auto guess = static_cast<float>(curve.guess);
  const auto likelihood = WithGuessing(LikelihoodAt(logits), guess);
  const Eigen::ArrayXf by_a = kappa * means - logits * (1 - kappa.square()) / a;
  const auto by_b = -kappa;
  const auto errors = likelihood.Slope(answer.value);
  const Eigen::ArrayXf& information = likelihood.information;

  const Eigen::ArrayXf score_logits = logits.unaryExpr(
      [&](float logit) { return static_cast<float>(LogitWithGuessing(logit, curve.guess)); });
  value_.row(exercise).array() += LogLikelihood(answer.value, score_logits, likelihood.chance);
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
      const double slope_a =
          slope_a_(exercise, leaf) -
          (curve.discrimination - discrimination_.mean) / discrimination_.variance;
      const double slope_b = slope_b_(exercise, leaf) - excess_b / typical.difficulty_variance;
      const double aa = curvature_aa_(exercise, leaf) + 1 / discrimination_.variance;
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
        std::sqrt(1 + static_cast<float>(answer_counts_[exercise]) / options_.trusted_answers);
  }
  return scores;
}

}  // namespace cogd
