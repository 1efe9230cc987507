#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/data_set.h"
#include "model/parameters/model.h"
#include "model/student/observation.h"
#include "model/training/fit/calibration.h"
#include "model/training/fit/dynamics_options.h"
#include "model/training/fit/practice_evidence.h"

namespace cogd {

// Fits the exercises' curves while ability changes, once to all students and once without each fold
// of them. A student's answers always meet curves that were fitted without that student, so their
// errors are like those of new students, and whatever is fitted to those errors does not overfit.
//
// The result does not depend on the number of threads.
class CrossFit {
 public:
  // A student's fold is their number modulo this.
  static constexpr int kFoldCount = 6;

  // Starts from the curves of `start`. `graphs` must outlive this.
  CrossFit(const Model& start, const DataSet& data, std::span<const SparseRows> graphs,
           const CalibrationOptions& calibration, const DynamicsOptions& options);
  CrossFit(const CrossFit&) = delete;
  CrossFit& operator=(const CrossFit&) = delete;

  // One pass over all answers and one step on the curves. Returns each student's log loss from
  // before the step.
  Eigen::VectorXd StepCurves();
  // One step on each concept's learning and forgetting, by the evidence of the last pass.
  void StepConcepts();

  // By student. They point to the curves that were fitted without the student's fold.
  const std::vector<std::vector<Observation>>& answers() const { return answers_; }
  // The model that it started from, with the curves and typical exercises of all students.
  Model& whole() { return models_.back(); }

 private:
  // The evidence of every fold but one, or of all if `left_out` is kFoldCount, around that curve.
  Quadratic<kCurveSize> Combine(int exercise, int left_out) const;
  void StepModel(int left_out);
  void StepPriors();

  std::span<const SparseRows> graphs_;
  CalibrationOptions calibration_;
  DynamicsOptions options_;
  CurveVector prior_precision_;
  std::vector<Model> models_;  // Without each fold, then with all.
  std::vector<std::vector<Observation>> answers_;
  std::vector<PracticeEvidence> evidence_;  // By fold.
  bool is_first_step_ = true;
};

}  // namespace cogd
