#pragma once

#include <vector>

#include <Eigen/Core>

#include "model/course/sparse_rows.h"
#include "model/items/quadratic.h"
#include "model/parameters/model.h"
#include "model/training/fit/population_fit.h"
#include "model/training/fit/prediction_tally.h"

// The E-step of calibration.
namespace cogd {

// What is believed about each answer, by entry of the matrix of scores.
struct AnswerBeliefs {
  // Starts with every ability at N(0, 1).
  explicit AnswerBeliefs(Eigen::Index count) : means(Eigen::ArrayXf::Zero(count)) {}

  // Of the ability r · θ.
  Eigen::ArrayXf means;
  Eigen::ArrayXf variances = means + 1;
  // Of the answer's site.
  Eigen::ArrayXf precisions = means;
  Eigen::ArrayXf shifts = means;
  // The expected score, from the student's other answers.
  Eigen::ArrayXf left_out_chances = means;
};

struct Expectations {
  std::vector<Quadratic<2>> curves;  // By exercise, in its b and a.
  PopulationEvidence population;
  PredictionTally tally;
};

// Moves every student's posterior one step on from `beliefs`, and sums what the M-step needs.
Expectations Expect(const Model& model, const SparseRows& scores, AnswerBeliefs& beliefs);

}  // namespace cogd
