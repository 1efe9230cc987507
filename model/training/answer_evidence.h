#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/concept_scores.h"
#include "model/model.h"
#include "model/posterior.h"
#include "model/sparse_rows.h"

namespace cogd {

// For each exercise and concept, how likely the exercise's answers are if it tests that concept
// alone. Each answer is predicted from the student's posterior *without* that answer, and the
// exercise's a and b are integrated out by Laplace's method, so its present concept has no edge.
class AnswerEvidence {
 public:
  // `model` must outlive this, and not change while students are added.
  explicit AnswerEvidence(const Model& model);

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
  void AddAnswer(const Entry& answer, const Posterior& posterior, const Posterior::Site& site,
                 const Beliefs& beliefs);

  const Model* model_;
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
