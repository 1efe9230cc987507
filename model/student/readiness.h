#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/student/student.h"

namespace cogd {

// Where a student stands with one node of the tree.
struct Readiness {
  enum class State : uint8_t { kMastered, kReady, kBlocked };
  static constexpr size_t kMaxBlockers = 10;

  State state = State::kReady;
  std::vector<int> blockers;  // For a blocked node: the first prerequisites that are not mastered.

  bool is_mastered() const { return state == State::kMastered; }
};

// By node. `diagnosis` must be the student's, as of `at`. With a `confidence`, a concept is
// mastered only while mastery has that probability.
std::vector<Readiness> AssessReadiness(const Student& student,
                                       std::span<const Proficiency> diagnosis, AsOf at = {},
                                       std::optional<double> confidence = std::nullopt);

}  // namespace cogd
