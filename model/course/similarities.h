#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/course/sparse_rows.h"

namespace cogd {

// Adds up one exercise's similarity to others, in time proportional to what is added.
class Similarities {
 public:
  explicit Similarities(int exercise_count) : sums_(exercise_count) {}

  void Add(int neighbour, float similarity) {
    if (sums_[neighbour] == 0) candidates_.push_back({neighbour, 0});
    sums_[neighbour] += similarity;
  }

  // The same for each entry of a row, times `weight`. No branch depends on the entries, which
  // halves the time.
  void AddRow(std::span<const Entry> row, float weight) {
    if (fresh_.size() < row.size()) fresh_.resize(row.size());
    size_t count = 0;
    for (const auto [neighbour, value] : row) {
      const float sum = sums_[neighbour];
      fresh_[count].column = neighbour;
      count += std::bit_cast<uint32_t>(sum) == 0 ? 1 : 0;
      sums_[neighbour] = sum + weight * value;
    }
    candidates_.insert(candidates_.end(), fresh_.begin(),
                       fresh_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  // Also resets the sums, for the next exercise.
  std::vector<Entry> TakeNearest(int exercise, size_t count) {
    for (Entry& candidate : candidates_)
      candidate.value = std::exchange(sums_[candidate.column], 0);
    std::erase_if(candidates_, [&](const Entry& each) { return each.column == exercise; });
    std::vector<Entry> nearest(std::min(count, candidates_.size()));
    std::ranges::partial_sort_copy(candidates_, nearest, [&](const Entry& a, const Entry& b) {
      if (a.value != b.value) return a.value > b.value;
      return TieBreaker(exercise, a.column) < TieBreaker(exercise, b.column);
    });
    candidates_.clear();
    return nearest;
  }

 private:
  // Ids are often numbered by topic, so breaking ties by number would let their names leak in.
  static uint32_t TieBreaker(int exercise, int neighbour) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const uint64_t mixed = (static_cast<uint64_t>(exercise) << 32 | neighbour) * kGoldenRatio;
    return ((mixed ^ mixed >> 32) * kGoldenRatio) >> 32;
  }

  std::vector<float> sums_;
  std::vector<Entry> candidates_;
  std::vector<Entry> fresh_;  // Room for the new candidates of one row.
};

}  // namespace cogd
