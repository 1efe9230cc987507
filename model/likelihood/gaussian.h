#pragma once

#include <cmath>
#include <numbers>

namespace cogd {

struct Gaussian {
  double mean = 0;
  double variance = 0;
};

// Φ, the standard normal distribution function.
inline double NormalCdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

}  // namespace cogd
