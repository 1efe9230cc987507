#pragma once

#include <vector>

namespace cogd {

// An exercise's parameters on one overall ability t, as mirt's IRTpars gives them. The odds of k
// steps of the score against k - 1 are exp(discrimination (t - steps[k - 1])).
struct IrtParameters {
  double discrimination = 0;
  double guessing = 0;  // Only with one step.
  // An exercise that is right or wrong has one, which is its difficulty. Empty if none is known.
  std::vector<double> steps;

  explicit operator bool() const { return !steps.empty(); }
  int step_count() const { return static_cast<int>(steps.size()); }
  bool operator==(const IrtParameters&) const = default;
};

// Where an inner scale lies on an outer one: outer = origin + unit × inner.
struct LinearScale {
  double origin = 0;
  double unit = 1;

  double Outer(double inner) const { return origin + unit * inner; }
  LinearScale Outer(LinearScale inner) const { return {Outer(inner.origin), unit * inner.unit}; }
  IrtParameters Outer(IrtParameters inner) const {
    inner.discrimination /= unit;
    for (double& step : inner.steps) step = Outer(step);
    return inner;
  }
  LinearScale Inverse() const { return {-origin / unit, 1 / unit}; }

  bool operator==(const LinearScale&) const = default;
};

}  // namespace cogd
