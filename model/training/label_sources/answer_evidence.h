#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_scores.h"
#include "model/course/sparse_rows.h"
#include "model/likelihood/discrimination_prior.h"
#include "model/parameters/model.h"
#include "model/student/posterior.h"

namespace cogd {

struct EvidenceOptions {
  // The most answers to one exercise that are used. More would cost time and float precision, and
  // would rarely change the likeliest concept.
  int64_t max_answers = 5000;
  // Each answer costs time for every concept. In a large course, exercises use fewer answers so
  // that answers times concepts stay within this budget, but never fewer than `min_answers`.
  int64_t max_answers_times_concepts = 2'000'000'000;
  int64_t min_answers = 200;
  // Beyond this many answers, evidence grows only with their square root, since no model fits real
  // answers exactly. A higher value makes the inferred probabilities more extreme.
  float trusted_answers = 100;
};

// For each exercise and concept, how likely the exercise's answers are if it tests that concept
// alone. Each answer is predicted from the student's posterior *without* that answer, and the
// exercise's a and b are integrated out by Laplace's method, so its present concept has no edge.
class AnswerEvidence {
 public:
  // `model` must outlive this, and not change while students are added.
  AnswerEvidence(const Model& model, const DiscriminationPrior& discrimination,
                 const EvidenceOptions& options);

  // Takes in consecutive students, the first of whom is row `first_student` of `scores`.
  void Add(const SparseRows& scores, int first_student, std::span<const Posterior> posteriors);

  // Log-likelihoods, each row up to a constant.
  ConceptScores Scores() const;

 private:
  // A student's posterior over all leaves.
  struct Beliefs {
    Eigen::ArrayXf means;
    Eigen::ArrayXf variances;
    Eigen::MatrixXf covariance;  // [dimensions, touched dimensions]
  };

  Beliefs Expand(const Posterior& posterior) const;
  void AddAnswer(const Entry& answer, const Posterior& posterior, const Site& site,
                 const Beliefs& beliefs);

  const Model* model_;
  DiscriminationPrior discrimination_;
  EvidenceOptions options_;
  int64_t answers_wanted_;          // Of each exercise.
  std::vector<int> answer_counts_;  // By exercise.
  // The log-likelihood, its slopes and minus its second derivatives, at the exercise's a and b.
  ConceptScores value_;
  ConceptScores slope_a_;
  ConceptScores slope_b_;
  ConceptScores curvature_aa_;
  ConceptScores curvature_ab_;
  ConceptScores curvature_bb_;
};

}  // namespace cogd
