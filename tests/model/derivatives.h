#pragma once

#include <cmath>

#include "model/items/gaussian.h"

namespace cogd {

// By finite differences.
template <typename Function>
double Derivative(const Function& function, double at, double step = 1e-4) {
  return (function(at + step) - function(at - step)) / (2 * step);
}

// The mean of `function` over a Gaussian, on a fine grid.
template <typename Function>
double MeanOnAGrid(const Function& function, Gaussian over) {
  double sum = 0;
  double total = 0;
  for (int step = -1000; step <= 1000; ++step) {
    const double weight = std::exp(-std::pow(step / 100.0, 2) / 2);
    sum += weight * function(over.mean + std::sqrt(over.variance) * step / 100);
    total += weight;
  }
  return sum / total;
}

}  // namespace cogd
