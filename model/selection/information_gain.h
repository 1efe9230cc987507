#pragma once

#include <span>
#include <vector>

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
// An unsure difficulty is part of Var[logit], so a barely known exercise promises less. C is formed
// once. Each expected answer is kept as a correction of rank one, so it costs a pass over the
// candidates and no more matrices.
class InformationGain {
 public:
  // By candidate.
  struct Forecast {
    Eigen::ArrayXf kappa;
    // The share of the targets' variance, on the scale of proficiency, that the answer would
    // remove.
    Eigen::ArrayXf gain;
  };

  // `targets` are nodes of the tree, which `diagnosis` covers. `bank` must outlive this.
  InformationGain(const Bank& bank, const Belief& belief, std::span<const Proficiency> diagnosis,
                  std::span<const int> targets, std::span<const int> candidates);

  Forecast Forecasts() const;

  // Takes the candidate at this place off the list.
  void Remove(int place);
  // Makes later forecasts assume that this exercise has been answered.
  void Expect(int exercise);

 private:
  // A target's leaves are summed and then scaled, so that gains are shares. With S for that map,
  // the *links* S C are the targets' covariances with θ.
  struct Target {
    const std::vector<int>* leaves;
    float scale;
  };
  // An expected answer takes `drop` dropᵀ from C.
  using Drop = Eigen::VectorXf;

  void ScaleTargets(std::span<const Proficiency> diagnosis, std::span<const int> nodes);
  void MeasureCandidates();
  // S x, for an x over θ.
  void SumByTarget(const Eigen::Ref<const Eigen::VectorXf>& x,
                   Eigen::Ref<Eigen::VectorXf> sums) const;
  // C x, after the expected answers.
  Eigen::VectorXf Covariances(const Eigen::VectorXf& x) const;

  const Bank* bank_;
  Eigen::VectorXf mean_;
  Eigen::MatrixXf covariance_;  // Before the expected answers.
  std::vector<Drop> drops_;
  std::vector<Target> targets_;
  // These are by candidate.
  std::vector<int> exercises_;
  std::vector<float> logits_;
  std::vector<float> variances_;  // Of the logit.
  std::vector<Scoring> scorings_;
  std::vector<float> reaches_;  // a² |S C r|²
};

}  // namespace cogd
