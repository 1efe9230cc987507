#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/student/observation.h"
#include "model/student/solver.h"

namespace cogd {

// For the models of format versions 1 and 2, whose Σ has no structure. It solves over the T
// dimensions that the answers touch, at a cost of T³, and extends that to the rest by conditioning:
//
//   mean = Σ[:, T] α        covariance = Σ - Σ[:, T] W Σ[T, :]
class DenseSolver final : public Solver {
 public:
  // `prior` is Σ, and must outlive this.
  DenseSolver(const Eigen::MatrixXd& prior, std::span<const Observation> observations);

  void Solve(std::span<const Site> sites) override;
  Gaussian AbilityOn(size_t observation) const override;
  Gaussian Ability(const Relevance& relevance) const override;
  // MeanAbilities and Covariance are for observations without styles.
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override;
  Eigen::VectorXd Mean() const override;
  Eigen::MatrixXf Covariance() const override;

 private:
  Eigen::MatrixXd CovarianceDrop() const;  // W

  const Eigen::MatrixXd* prior_;
  std::vector<int> touched_;  // T, ascending.
  // By observation, with each dimension replaced by its place among the touched ones.
  std::vector<Relevance> relevances_;
  Eigen::MatrixXd prior_precision_;
  Eigen::VectorXd mean_;
  Eigen::MatrixXd covariance_;
};

}  // namespace cogd
