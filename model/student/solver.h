#pragma once

#include <cstddef>
#include <span>

#include "model/items/response_curve.h"
#include "model/items/site.h"
#include "model/student/belief.h"

namespace cogd {

// Multiplies the population's Gaussian by one site for each of a student's observations. Up to
// kStyleCount dimensions after the population's last are independent and N(0, 1).
class Solver : public Belief {
 public:
  // Replaces the sites of any earlier call.
  virtual void Solve(std::span<const Site> sites) = 0;

  // The distribution of r · θ, for the r of an observation or for any other.
  virtual Gaussian AbilityOn(size_t observation) const = 0;
  virtual Gaussian Ability(const Relevance& relevance) const = 0;

 protected:
  // A difference of variances can round to less than zero.
  static constexpr double kMinVariance = 1e-12;
};

}  // namespace cogd
