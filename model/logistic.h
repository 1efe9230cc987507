#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <numbers>

namespace cogd {

struct Gaussian {
  double mean = 0;
  double variance = 0;
};

inline double Sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

// For z of this variance, the mean of σ(z) is about σ(κ E[z]).
template <std::floating_point Real>
Real Kappa(Real variance) {
  return 1 / std::sqrt(1 + std::numbers::pi_v<Real> / 8 * variance);
}

struct SigmoidExpectation {
  double value;  // E[σ(z)]
  double slope;  // E[σ'(z)]
};

// Expectations over z ~ `logit`, by 9-point Gauss-Hermite quadrature. The nodes pair up around the
// mean, so nine points cost five exponentials.
inline SigmoidExpectation ExpectSigmoid(Gaussian logit) {
  struct Node {
    double offset;
    double weight;
  };
  constexpr double kCentreWeight = 0.40634920634920635;
  constexpr std::array<Node, 4> kNodes = {{{1.0232556637891326, 0.2440975028949394},
                                           {2.0768479786778302, 0.04991640676521788},
                                           {3.2054290028564703, 0.002789141321231768},
                                           {4.5127458633997831, 2.234584400774658e-05}}};
  constexpr double kMaxExponent = 100;  // Keeps the products below finite.

  SigmoidExpectation sum{};
  const auto add = [&sum](double odds_against, double weight) {
    const double chance = 1 / (1 + odds_against);
    sum.value += weight * chance;
    sum.slope += weight * chance * chance * odds_against;
  };
  const double centre = std::exp(-std::clamp(logit.mean, -kMaxExponent, kMaxExponent));
  const double deviation = std::min(std::sqrt(logit.variance), kMaxExponent);
  add(centre, kCentreWeight);
  for (const Node& node : kNodes) {
    const double factor = std::exp(node.offset * deviation);
    add(centre * factor, node.weight);
    add(centre / factor, node.weight);
  }
  return sum;
}

}  // namespace cogd
