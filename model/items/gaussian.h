#pragma once

#include <cmath>
#include <numbers>

namespace cogd {

template <typename T>
struct BasicGaussian {
  T mean = 0;
  T variance = 0;
};
using Gaussian = BasicGaussian<double>;

// A 90% interval reaches this many standard deviations to each side.
inline constexpr double kNormal95thPercentile = 1.6448536269514722;

// Φ, the standard normal distribution function.
inline double NormalCdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

}  // namespace cogd
