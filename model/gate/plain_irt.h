#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/course/data_set.h"
#include "model/items/logistic.h"

namespace cogd {

// The Rasch model, logit = θ - b, with one θ for each student. It knows nothing of concepts, so it
// is the least that a model must match.
class PlainIrt {
 public:
  explicit PlainIrt(const DataSet& data);

  // Without an exercise, this is the score on a typical one.
  double ExpectedScore(int student, std::optional<int> exercise) const;

  // For a student whom `data` lacks, the expected score of each answer from the earlier ones.
  // `exercises` are those of `data`.
  std::vector<double> PredictForward(std::span<const Response> answers,
                                     const IdIndex& exercises) const;

 private:
  Gaussian EasinessOf(std::optional<int> exercise) const {
    return exercise ? easiness_[*exercise] : typical_easiness_;
  }

  std::vector<Gaussian> abilities_;
  std::vector<Gaussian> easiness_;  // -b
  Gaussian typical_easiness_{0, 1};
  Gaussian typical_ability_{0, 1};
};

}  // namespace cogd
