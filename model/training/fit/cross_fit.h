#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/data_set.h"
#include "model/parameters/model.h"
#include "model/student/observation.h"
#include "model/training/fit/calibration.h"
#include "model/training/fit/dynamics_options.h"
#include "model/training/fit/exercise_priors.h"
#include "model/training/fit/fit_rates.h"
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

  // One pass over a share of the students and one step on the curves. Returns each student's log
  // loss from before the step, or 0 if they were passed over.
  Eigen::VectorXd StepCurves(double share = 1);
  // The share that such a pass really takes, since a small course has no answers to spare.
  double RaisedShare(double share) const { return std::min(std::max(share, least_share_), 1.0); }
  // One step on each concept's learning and forgetting, by the evidence of the last pass.
  void StepConcepts();

  struct SampledStudent {
    int number;
    AnswerSequence
        answers;  // They point to the curves that were fitted without the student's fold.
  };
  // Students at random until they have `count` answers. No one student may give more than a tenth.
  std::vector<SampledStudent> Sample(int64_t count) const;

  // The model that it started from, with the curves and typical exercises of all students.
  Model& whole() { return models_.back(); }
  const Model& whole() const { return models_.back(); }

 private:
  // Steps the exercise in each model, and returns the variances of its a and its carry-over.
  Eigen::Array2d StepExercise(int exercise, std::span<const DifficultyPriors> priors);
  void StepPriors(std::span<const Eigen::Array2d> variances);

  std::span<const SparseRows> graphs_;
  CalibrationOptions calibration_;
  DynamicsOptions options_;
  CurveVector prior_precision_;
  std::vector<Model> models_;  // Without each fold, then with all.
  std::vector<std::vector<Observation>> answers_;
  // By shard of the students, so that no thread waits for another. Each is within one fold.
  std::vector<PracticeEvidence> evidence_;
  double least_share_;
  bool is_first_step_ = true;
};

}  // namespace cogd
