#pragma once

#include <vector>

#include <Eigen/Core>

#include "model/course/sparse_rows.h"
#include "model/parameters/model.h"
#include "model/training/calibration/population_fit.h"
#include "model/training/calibration/prediction_tally.h"

// The E-step of calibration.
namespace cogd {

// What is believed about each answer, by entry of the matrix of scores.
struct AnswerBeliefs {
  // Starts with every ability at N(0, 1).
  explicit AnswerBeliefs(Eigen::Index count);

  // Of the ability r · θ.
  Eigen::ArrayXf means;
  Eigen::ArrayXf variances;
  // Of the answer's site.
  Eigen::ArrayXf precisions;
  Eigen::ArrayXf shifts;
  // The expected score, from the student's other answers.
  Eigen::ArrayXf left_out_chances;
};

// Of one exercise's expected log-likelihood: the slopes by a and b, and minus the second
// derivatives.
struct CurveSums {
  double a = 0;
  double b = 0;
  double aa = 0;
  double ab = 0;
  double bb = 0;

  void Add(const CurveSums& other) {
    *this = {a + other.a, b + other.b, aa + other.aa, ab + other.ab, bb + other.bb};
  }
};

struct Expectations {
  std::vector<CurveSums> curves;  // By exercise.
  PopulationEvidence population;
  PredictionTally tally;
};

// Moves every student's posterior one step on from `beliefs`, and sums what the M-step needs.
Expectations Expect(const Model& model, const SparseRows& scores, AnswerBeliefs& beliefs);

}  // namespace cogd
