#pragma once

#include <span>

#include <Eigen/Core>

#include "model/course/data_set.h"
#include "model/course/sparse_rows.h"
#include "model/parameters/model.h"

// What a course's exercises suggest about each of them. `prior_exercises` is how many exercises the
// belief is worth that a concept's exercises are like the whole course's.
namespace cogd {

// Minus the logit of each exercise's mean score, as if it also had one right and one wrong answer.
Eigen::ArrayXd PlainDifficulties(const DataSet& data);

// Sets the model's typical exercises, and the curve of its unknown one.
void FitTypicalExercises(Model& model, double prior_exercises);

struct DifficultyPriors {
  Eigen::VectorXd means;  // By exercise.
  double variance;
};

// From each exercise's concepts and its neighbours in `graphs`.
DifficultyPriors FitDifficultyPriors(const Model& model, std::span<const SparseRows> graphs,
                                     double prior_exercises, double max_neighbour_weight);

}  // namespace cogd
