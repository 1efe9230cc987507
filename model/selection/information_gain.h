#pragma once

#include <span>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/student/belief.h"
#include "model/student/diagnosis.h"

namespace cogd {

// What a student's answers to exercises not yet asked would tell about some target concepts.
//
// With C the belief's covariance, an answer that is right with chance p = σ(κ E[logit]),
// κ = 1 / √(1 + π Var[logit] / 8), is expected to leave
//
//   C - a² κ² p (1 - p) (C r)(C r)ᵀ
//
// An unsure difficulty is part of Var[logit], so a barely known exercise promises less.
class InformationGain {
 public:
  // By exercise.
  struct Forecast {
    Eigen::ArrayXf kappa;
    // The share of the targets' variance, on the scale of proficiency, that the answer would
    // remove.
    Eigen::ArrayXf gain;
  };

  // `targets` are nodes of the tree, which `diagnosis` covers. `bank` must outlive this.
  InformationGain(const Bank& bank, const Belief& belief, std::span<const Proficiency> diagnosis,
                  std::span<const int> targets);

  Forecast ForecastFor(std::span<const int> exercises);

  // Makes later forecasts assume that this exercise has been answered.
  void Expect(int exercise);

 private:
  // Columns `row` and `column` of links_, multiplied. Few of all pairs are needed in a large tree.
  float Overlap(int row, int column);

  const Bank* bank_;
  Eigen::VectorXf mean_;
  Eigen::MatrixXf covariance_;
  Eigen::MatrixXf links_;     // Each target's covariance with θ, scaled so that gains are shares.
  Eigen::MatrixXf overlaps_;  // NaN until needed.
};

}  // namespace cogd
