#pragma once

#include <memory>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/items/response_curve.h"
#include "model/items/site.h"
#include "model/parameters/population.h"
#include "model/student/belief.h"
#include "model/student/observation.h"
#include "model/student/solver.h"

namespace cogd {

// What one student's answers say about a θ that does not change: the Gaussian that maximises the
// evidence lower bound. Each answer is replaced by a site, which is refitted until it settles.
//
// Up to kStyleCount dimensions after the population's last are independent and N(0, 1).
class Posterior final : public Belief {
 public:
  // `population` must outlive this.
  Posterior(const Population& population, std::span<const Observation> observations);

  // The distribution of r · θ.
  Gaussian Ability(const Relevance& relevance) const { return solver_->Ability(relevance); }
  // The same for an observation, as the other observations tell it.
  Gaussian AbilityWithout(size_t observation) const {
    return LeaveOneOut(abilities_[observation], sites_[observation]).Ability();
  }
  double ExpectedScore(const ResponseCurve& curve) const {
    return curve.ExpectedScore(Ability(curve.relevance));
  }

  // MeanAbilities and Covariance are for observations without styles.
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override {
    return solver_->MeanAbilities(tree);
  }
  Eigen::VectorXd Mean() const override { return solver_->Mean(); }
  Eigen::MatrixXf Covariance() const override { return solver_->Covariance(); }

  const std::vector<Site>& sites() const { return sites_; }  // By observation.

 private:
  std::shared_ptr<const Solver> solver_;
  std::vector<Site> sites_;
  std::vector<Gaussian> abilities_;  // By observation.
};

}  // namespace cogd
