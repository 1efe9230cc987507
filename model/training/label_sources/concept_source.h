#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/course/sparse_rows.h"

namespace cogd {

// One opinion on which concepts the exercises test.
struct ConceptSource {
  // Log scores by exercise and leaf. What is not listed is 0, and so are the rows after the last.
  std::shared_ptr<const SparseRows> scores;
  double default_weight = 0;  // What to believe while there are few labels to judge the source by.
  std::vector<float> base;    // By leaf, or empty. It is added to each row of `scores`.
};

// Keeps each exercise's highest scores as they are offered. A source then takes the same memory for
// any size of tree, and says only that the rest are unlikely.
class Shortlists {
 public:
  static constexpr size_t kMaxListed = 64;

  explicit Shortlists(int exercise_count);

  // The order of the offers does not matter. Each leaf may be offered once for an exercise.
  bool Wants(int exercise, float score) const { return score >= floors_[exercise]; }
  void Offer(int exercise, Entry score) {
    if (Wants(exercise, score.value)) Insert(exercise, score);
  }

  // For consecutive leaves.
  void Offer(int exercise, int first_leaf, std::span<const float> scores) {
    for (const float score : scores) Offer(exercise, {first_leaf++, score});
  }

  // Each row's scores, less the highest of those that are left out. `rescale` is applied first, and
  // must keep their order.
  using Rescale = std::function<float(int exercise, float score)>;
  std::shared_ptr<const SparseRows> Finish(const Rescale& rescale = {}) &&;

 private:
  void Insert(int exercise, Entry score);

  std::vector<std::vector<Entry>> lists_;
  std::vector<float> floors_;  // By exercise: nothing lower can make its list.
};

}  // namespace cogd
