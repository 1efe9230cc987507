#pragma once

#include <cmath>
#include <numbers>

namespace cogd {

struct Gaussian {
  double mean = 0;
  double variance = 0;
};

// A 90% interval reaches this many standard deviations to each side.
inline constexpr double kNormal95thPercentile = 1.6448536269514722;

// Φ, the standard normal distribution function.
inline double NormalCdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

}  // namespace cogd
