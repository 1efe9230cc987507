#pragma once

#include <functional>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/data_set.h"
#include "model/items/discrimination_prior.h"
#include "model/parameters/model.h"
#include "model/training/fit/expectation.h"
#include "model/training/fit/population_fit.h"

namespace cogd {

struct CalibrationOptions {
  DiscriminationPrior discrimination;
  PopulationOptions population;

  // How many exercises the belief is worth that a concept's exercises are like the whole course's.
  // More steadies a small course, and takes more data to overcome.
  double typical_exercises = 3;

  // How much of an exercise's difficulty its neighbours may explain. It must be below 1, or a group
  // of exercises could drift together with nothing to hold it.
  double max_neighbour_weight = 0.9;

  // Higher values of these two converge in fewer iterations, and can overshoot.
  double max_parameter_step = 1;
  double max_momentum = 0.85;
  double momentum_decay = 4;  // The most momentum is divided by this whenever the log loss rises.

  // It has converged when two iterations in a row each change the log loss by less than
  // the first number for each answer, or the second for all together. From
  // a cold start the factors need some iterations to appear, during which the loss hardly moves.
  double tolerance = 5e-5;
  double total_tolerance = 0.2;
  int min_cold_iterations = 12;
  int max_iterations = 60;
  // From a warm start, the posteriors get this many steps before any parameter moves.
  int settling_steps = 2;
};

// Fits multidimensional item response theory by variational EM:
//
//  logit = a (r · θ) - b,  θ ~ N(0, Σ)
//
// The result does not depend on the number of threads.
class Calibration {
 public:
  // `data` and `graphs` must outlive this. Exercises that are near in `graphs` may lend each other
  // difficulty.
  Calibration(const DataSet& data, std::span<const SparseRows> graphs,
              const CalibrationOptions& options);

  // Treats these exercises as unlabelled from the next SetConcepts on. Those without answers are
  // skipped.
  void HideLabels(std::span<const int> exercises);

  // Sets each exercise's likeliest concepts, and from them and its labels its r.
  void SetConcepts(std::vector<std::vector<ConceptWeight>> inferred);

  // Fixes the curves of the data set's anchors. `theta` says where θ is to lie on their scale.
  void Anchor(LinearScale theta);

  // Takes over the parameters of a model of the same tree. Call SetConcepts first.
  void StartFrom(const Model& start);

  // One E-step and one M-step.
  void Iterate();

  // Iterates until the log loss settles, and then widens the population by the doubt about it.
  // `report` gets a guess at the share that is done.
  void Converge(const std::function<void(double)>& report);

  // One E-step alone.
  void Settle() { Expect(model_, data_->scores, beliefs_); }

  const Model& model() const { return model_; }
  const AnswerBeliefs& beliefs() const { return beliefs_; }

 private:
  void Extrapolate();
  double NeighbourLimit(std::span<const Quadratic<2>> sums) const;

  const DataSet* data_;
  std::span<const SparseRows> graphs_;
  CalibrationOptions options_;
  Model model_;
  AnswerBeliefs beliefs_;
  PopulationFit population_fit_;
  PopulationEvidence last_evidence_;
  double max_momentum_;
  bool is_warm_ = false;
  int iterations_ = 0;
  Eigen::VectorXd last_parameters_;  // Where the last extrapolation set out from.
};

}  // namespace cogd
