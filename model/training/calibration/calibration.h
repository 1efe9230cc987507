#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/data_set.h"
#include "model/likelihood/discrimination_prior.h"
#include "model/parameters/model.h"
#include "model/training/label_sources/answer_evidence.h"

namespace cogd {

struct CalibrationOptions {
  DiscriminationPrior discrimination;

  // The next three priors are given as the amount of data that they are worth. More steadies a
  // small course, and takes more data to overcome.
  double tree_shares_students = 20;  // That Σ is the tree's, with the usual shares of variance.
  double tree_shape_students = 200;  // That Σ follows the tree, with any shares.
  double typical_exercises = 3;      // That a concept's exercises are like the whole course's.

  // How much of an exercise's difficulty its neighbours may explain. It must be below 1, or a group
  // of exercises could drift together with nothing to hold it.
  double max_neighbour_weight = 0.9;

  // Steps for each student's posterior in an iteration. Each E-step goes on from where the last
  // stopped, so more steps cost time and change little.
  int posterior_steps = 1;
  // Higher values of these two converge in fewer iterations, and can overshoot.
  double max_parameter_step = 1;
  double max_momentum = 0.85;
};

// Fits multidimensional item response theory by variational EM:
//
//  logit = a (r · θ) - b,  θ ~ N(0, Σ)
//
// The result does not depend on the number of threads.
class Calibration {
 public:
  // `data` must outlive this. Exercises that are near in `graphs` may lend each other difficulty.
  Calibration(const DataSet& data, std::vector<SparseRows> graphs,
              const CalibrationOptions& options);

  // Treats these exercises as unlabelled from the next SetConcepts on. Those without answers are
  // skipped.
  void HideLabels(std::span<const int> exercises);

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

  const DataSet* data_;
  std::vector<SparseRows> graphs_;
  CalibrationOptions options_;
  Model model_;
  std::vector<Gaussian> abilities_;  // r · θ for each entry of the data's scores.
  std::vector<std::vector<int64_t>> entries_by_exercise_;
  // Where the last extrapolation set out from.
  int extrapolations_ = 0;
  Eigen::MatrixXd last_root_;     // Of Σ, since every root gives a covariance.
  Eigen::MatrixX2d last_curves_;  // a and b, by exercise.
};

}  // namespace cogd
