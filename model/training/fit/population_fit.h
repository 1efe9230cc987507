#pragma once

#include <utility>
#include <vector>

#include "model/parameters/population.h"
#include "model/student/tree_solver.h"

namespace cogd {

// Stronger priors steady a small course, and take more data to overcome.
struct PopulationOptions {
  // These are worth so many students whose abilities are known exactly: that a part has the
  // variance of the others on its level, that this is the usual one, and that g is N(0, I).
  double level_students = 20;
  double usual_students = 10;
  double factor_students = 20;
  // The most variance of one part. Where labels are unsure, a concept has a small weight in each
  // exercise, and a variance that made up for that would push every diagnosis to 0 or 1.
  double max_part_variance = 2;
  // The prior variance of the concepts' mean loading on each factor.
  double mean_loading_variance = 0.03;
  double loading_variance = 0.01;  // Of a concept's loading around that mean.
  // A concept is expected to depart from that mean by this share of what the concepts do that
  // prerequisites link it to. At 0, prerequisites have no say.
  double link_share = 0.8;
};

// What students' posteriors say about the population. A student says nothing about the concepts
// that they did not touch, so a rare concept is fitted as quickly as a common one.
struct PopulationEvidence {
  struct Part {
    double squares = 0;  // Of the posterior means.
    double decided = 0;  // The sum of the shares of the prior variance that answers removed.
    // Of the log-likelihood, by the loadings.
    FactorVector slope = FactorVector::Zero();
    FactorMatrix curvature = FactorMatrix::Zero();
  };

  std::vector<Part> parts;
  double students = 0;
  FactorMatrix moments = FactorMatrix::Zero();  // Σ E[g gᵀ]
  FactorMatrix covariances = FactorMatrix::Zero();

  // `beliefs` is room to work in.
  void AddStudent(const Population& population, const TreeSolver& solver,
                  std::vector<TreeSolver::PartBelief>& beliefs);
  void Add(const PopulationEvidence& other);
};

// Fits the population under a hierarchical prior: a concept with few answers stays like the others.
class PopulationFit {
 public:
  PopulationFit(const ConceptTree& tree, const PopulationOptions& options);

  // The prior, with slightly uneven loadings from which the factors can grow.
  Population Start() const;

  // By dimension, the others that it should resemble.
  void Link(std::vector<std::vector<int>> links) { links_ = std::move(links); }

  void Step(const PopulationEvidence& evidence, Population& population);
  const FactorVector& mean_loadings() const { return mean_loadings_; }

  // Widens the population by what the last step left unknown about it, and about the mean
  // difficulties. A student's own answers remove that doubt, since an error in the difficulties
  // cannot be told from an error in ability. Returns the doubt's share of the leaves' variance.
  double Widen(const PopulationEvidence& evidence, Population& population) const;

 private:
  void StepVariances(const PopulationEvidence& evidence, Population& population) const;
  void StepLoadings(const PopulationEvidence& evidence, Population& population);
  FactorVector ExpectedDeparture(int dimension, const Population& population) const;

  PopulationOptions options_;
  Population prior_;
  std::vector<int> levels_;  // By part. The leaves are one level, and the general ability another.
  std::vector<std::vector<int>> links_;
  FactorVector mean_loadings_;
  std::vector<double> loading_doubts_;  // By dimension: the summed variances of its loadings.
};

}  // namespace cogd
