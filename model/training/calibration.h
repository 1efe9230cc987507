#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/data_set.h"
#include "model/model.h"
#include "model/training/answer_evidence.h"

namespace cogd {

// The Σ that the tree suggests: half of a leaf's variance is common to all leaves, a quarter is
// shared with its chapters, and a quarter is its own.
Eigen::MatrixXd TreeCovariance(const ConceptTree& tree);

// Refines DCD's decoder by variational EM:  logit = a (r · θ) - b,  θ ~ N(0, Σ).
// The result does not depend on the number of threads.
class Calibration {
 public:
  // `data` must outlive this. `difficulties` is where b starts, by exercise.
  Calibration(const DataSet& data, std::span<const double> difficulties);

  // Sets each exercise's likeliest concepts, and from them and its labels its r.
  void SetConcepts(std::vector<std::vector<ConceptWeight>> inferred);

  // One E-step and one M-step. `evidence`, unless null, is shown the E-step's posteriors.
  void Iterate(AnswerEvidence* evidence);

  const Model& model() const { return model_; }

 private:
  // Returns Σ_students (α αᵀ - W), from which the M-step gets E[θ θᵀ].
  Eigen::MatrixXd UpdateStudents(AnswerEvidence* evidence);
  void UpdateCovariance(const Eigen::MatrixXd& excess);
  void UpdateExercises();
  void UpdateTypicalExercises();

  const DataSet* data_;
  Eigen::MatrixXd tree_covariance_;
  Model model_;
  std::vector<Gaussian> abilities_;  // r · θ for each entry of the data's scores.
  std::vector<std::vector<int64_t>> entries_by_exercise_;
};

}  // namespace cogd
