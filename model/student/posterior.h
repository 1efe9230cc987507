#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/likelihood/response_curve.h"
#include "model/likelihood/site.h"
#include "model/student/belief.h"
#include "model/student/observation.h"

namespace cogd {

// What one student's answers say about a θ that does not change, under the prior N(0, Σ): the
// full-covariance Gaussian that maximises the evidence lower bound. Training and serving both use
// it.
//
// It is solved over the T dimensions that the answers touch and extended to the rest by
// conditioning, so its cost depends on T and not on the number of concepts:
//
//   mean = Σ[:, T] α        covariance = Σ - Σ[:, T] W Σ[T, :]
//
// `prior` is Σ, and must outlive the posterior. Up to kStyleCount dimensions after its last
// are independent and N(0, 1).
class Posterior final : public Belief {
 public:
  // Iterates to convergence.
  Posterior(const Eigen::MatrixXd& prior, std::span<const Observation> observations);

  // Takes at most `max_steps` steps from `abilities`, an earlier estimate of r · θ for each
  // observation, and updates them.
  Posterior(const Eigen::MatrixXd& prior, std::span<const Observation> observations,
            std::span<Gaussian> abilities, int max_steps);

  // The distribution of r · θ.
  Gaussian Ability(const Relevance& relevance) const;
  // MeanAbilities and Covariance are for observations without styles.
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override;
  Eigen::VectorXd Mean() const override;
  Eigen::MatrixXf Covariance() const override;

  double ExpectedScore(const ResponseCurve& curve) const {
    return curve.ExpectedScore(Ability(curve.relevance));
  }

  const std::vector<int>& touched() const { return touched_; }                 // T, ascending.
  const Eigen::VectorXd& mean_shift() const { return mean_shift_; }            // α
  const Eigen::MatrixXd& covariance_drop() const { return covariance_drop_; }  // W
  const std::vector<Site>& sites() const { return sites_; }                    // By observation.

 private:
  void Fit(std::span<const Observation> observations, std::span<Gaussian> abilities, int max_steps);

  const Eigen::MatrixXd* prior_;
  std::vector<int> touched_;
  Eigen::VectorXd mean_shift_;
  Eigen::MatrixXd covariance_drop_;
  std::vector<Site> sites_;
};

}  // namespace cogd
