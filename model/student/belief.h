#pragma once

#include <memory>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/items/gaussian.h"
#include "model/student/observation.h"

namespace cogd {

// A Gaussian belief about one student's θ at one moment. It is a Posterior where ability stands
// still, and a Filter where it changes.
class Belief {
 public:
  virtual ~Belief() = default;

  // By node, of the mean θ of the leaves under it.
  virtual std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const = 0;
  // Of θ, followed by the styles.
  virtual Eigen::VectorXd Mean() const = 0;
  // Of θ. Unlike all else here, it costs concepts squared.
  virtual Eigen::MatrixXf Covariance() const = 0;
};

// The belief that a diagnosis rests on, which leaves the styles out. No observation may be later
// than `at`, and `model` must outlive the result.
std::unique_ptr<Belief> BeliefAfter(const Model& model, std::span<const Observation> observations,
                                    AsOf at = {});

}  // namespace cogd
