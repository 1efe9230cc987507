#pragma once

#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "model/items/logistic.h"

namespace cogd {

// A yardstick for live forecasts. The logit is a sum of ratings: of the student, the exercise and
// its concepts, and of the student on each of those. A rating's steps shrink as it gets answers.
class Elo {
 public:
  // Returns the forecast that preceded the score.
  double Take(int student, int exercise, std::span<const int> leaves, double score) {
    constexpr int kAny = -1;
    std::vector<std::pair<Rating*, double>> steps = {{&ratings_[{student, kAny, kAny}], 0.4},
                                                     {&ratings_[{kAny, exercise, kAny}], 1.0},
                                                     {&ratings_[{student, exercise, kAny}], 0.4}};
    const auto leaf_count = static_cast<double>(leaves.size());
    for (const int leaf : leaves) {
      steps.emplace_back(&ratings_[{student, kAny, leaf}], 0.4 / leaf_count);
      steps.emplace_back(&ratings_[{kAny, kAny, leaf}], 0.3 / leaf_count);
    }
    double logit = 0;
    for (const auto& [rating, step] : steps) logit += rating->value;
    const double chance = Sigmoid(logit);
    for (const auto& [rating, step] : steps) {
      rating->value += step / (1 + 0.1 * rating->answers++) * (score - chance);
    }
    return chance;
  }

 private:
  struct Rating {
    double value = 0;
    int answers = 0;
  };

  std::map<std::array<int, 3>, Rating> ratings_;  // By student, exercise and leaf.
};

}  // namespace cogd
