#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Core>

#include "model/data_set.h"
#include "model/model.h"
#include "model/training/answer_evidence.h"

namespace cogd {

// Refines DCD's decoder by variational EM:  logit = a (r · θ) - b,  θ ~ N(0, Σ).
// The result does not depend on the number of threads.
class Calibration {
 public:
  // `data` must outlive this. Exercises that are near in `graphs` may lend each other difficulty.
  Calibration(const DataSet& data, std::vector<SparseRows> graphs);

  // Sets each exercise's likeliest concepts, and from them and its labels its r.
  void SetConcepts(std::vector<std::vector<ConceptWeight>> inferred);

  // One E-step and one M-step. `evidence`, unless null, is shown the E-step's posteriors.
  void Iterate(AnswerEvidence* evidence);

  // Carries Σ, a and b further along their last step (Nesterov's momentum). Without it between
  // iterations, EM creeps: a concept's variance learns only from the few who practised it.
  void Extrapolate();

  const Model& model() const { return model_; }

 private:
  // Returns Σ_students (α αᵀ - W), from which the M-step gets E[θ θᵀ].
  Eigen::MatrixXd UpdateStudents(AnswerEvidence* evidence);
  void UpdateCovariance(const Eigen::MatrixXd& excess);
  void UpdateExercises();
  void UpdateTypicalExercises();

  const DataSet* data_;
  std::vector<SparseRows> graphs_;
  Model model_;
  std::vector<Gaussian> abilities_;  // r · θ for each entry of the data's scores.
  std::vector<std::vector<int64_t>> entries_by_exercise_;
  // Where the last extrapolation set out from.
  int extrapolations_ = 0;
  Eigen::MatrixXd last_root_;     // Of Σ, since every root gives a covariance.
  Eigen::MatrixX2d last_curves_;  // a and b, by exercise.
};

}  // namespace cogd
