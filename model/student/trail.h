#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/student/observation.h"

namespace cogd {

// Where a student has been, which is all that selection needs of the answers themselves. A *place*
// is an answer's index among them.
class Trail {
 public:
  static constexpr int kNever = -1;
  static constexpr int kKeptWrongAnswers = 5;

  struct Visit {
    int64_t exercise;  // As in an Observation.
    int last_place;
  };

  // The answers that were on one leaf more than on any other.
  struct OnLeaf {
    int last_place = kNever;
    int wrong_in_a_row = 0;
    std::array<int, kKeptWrongAnswers> wrong_places = {kNever, kNever, kNever, kNever, kNever};
  };

  // `tree` must outlive this.
  explicit Trail(const ConceptTree& tree) : tree_(&tree) {}

  void Add(const Observation& observation);

  // One for each exercise, in ascending order.
  std::span<const Visit> Visits() const;
  // Its wrong places come latest first.
  OnLeaf On(int leaf) const;
  // Empty if the last answer was on no leaf.
  std::optional<int> last_leaf() const { return last_leaf_; }
  // Mixes the scores into a seed.
  uint64_t Mix(uint64_t seed) const { return seed * seed_factor_ + seed_offset_; }

  // An estimate of the memory that it holds.
  size_t CountBytes() const;

 private:
  const ConceptTree* tree_;
  int answers_ = 0;
  mutable std::vector<Visit> visits_;
  mutable size_t sorted_count_ = 0;  // The visits after these are in the order of the answers.
  std::map<int, OnLeaf> leaves_;
  std::optional<int> last_leaf_;
  uint64_t seed_factor_ = 1;
  uint64_t seed_offset_ = 0;
};

}  // namespace cogd
