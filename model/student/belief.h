#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/items/response_curve.h"
#include "model/parameters/population.h"

namespace cogd {

// A Gaussian belief about one student's θ at one moment, in the shape of the population's tree. A
// Posterior gives one where ability stands still, and a Filter where it changes.
//
// The *border* is the factors, one general term and the styles. A *node* is a leaf's θ, or the sum
// of the parts down to a chapter. Given the border, a node depends only on its parent, unless it is
// in the *core*, whose nodes are held jointly with the border. A part without a node is as the
// population has it, and the general dimension without one is the general term.
struct Belief {
  static constexpr int kGeneral = kFactorCount;  // Its place in the border.
  static constexpr int kUnstyledSize = kGeneral + 1;
  static constexpr int kBorderSize = kUnstyledSize + kStyleCount;
  static constexpr int kNotInCore = -1;
  using Border = Eigen::Matrix<double, kBorderSize, 1>;
  using BorderMatrix = Eigen::Matrix<double, kBorderSize, kBorderSize>;

  // Outside the core it is N(offset + slope · the border + kept × the parent, variance).
  struct Node {
    int core = kNotInCore;
    double offset = 0;
    double kept = 1;
    double variance = 0;
    Border slope = Border::Zero();
  };

  // The population's own. `prior` must outlive this.
  explicit Belief(const Population& prior) : population(&prior), places(prior.parts.size()) {}

  // Of r · θ, and of what the styles add to it on an exercise.
  Gaussian Ability(const Relevance& relevance, const Border& on_border = Border::Zero()) const;
  Gaussian Ability(const ResponseCurve& curve, Styles styles) const;
  // By node of the tree, of the mean θ of the leaves under it.
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const;
  // Of θ, followed by the styles.
  Eigen::VectorXd Mean() const;
  // Between two lists of dimensions, or all. Unlike all else here, it costs concepts squared.
  Eigen::MatrixXf Covariance(std::span<const int> rows, std::span<const int> columns) const;
  Eigen::MatrixXf Covariance() const;

  const Population* population;
  std::vector<int> places;  // By part: its node, or 0 if it has none.
  std::vector<Node> nodes = std::vector<Node>(1);
  Border mean = Border::Zero();
  BorderMatrix covariance = BorderMatrix::Identity();
  // Of the first `border_size` terms of the border, followed by the core.
  int border_size = kBorderSize;
  Eigen::VectorXd joint_mean;
  Eigen::MatrixXd joint_covariance;
};

}  // namespace cogd
