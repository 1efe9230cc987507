#pragma once

#include <optional>
#include <vector>

#include "model/course/data_set.h"
#include "model/likelihood/logistic.h"

namespace cogd {

// The Rasch model, logit = θ - b, with one θ for each student. It knows nothing of concepts, so it
// is the least that a model must match.
class PlainIrt {
 public:
  explicit PlainIrt(const DataSet& data);

  // Without an exercise, on a typical one.
  double ExpectedScore(int student, std::optional<int> exercise) const;

 private:
  std::vector<Gaussian> abilities_;
  std::vector<Gaussian> easiness_;  // -b
  Gaussian typical_easiness_{0, 1};
};

}  // namespace cogd
