#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/selection/blueprint.h"
#include "model/selection/request.h"

namespace cogd {

// Of a pick.
struct Position {
  int in_test;
  int64_t answer_count;  // Before the pick, with the student's history.
  // For a draw among the new exercises. It depends on the student's answers, so that callers who
  // give no seed do not show all students the same one.
  uint64_t own_seed;
};

struct Drawn {
  int place;  // Among the candidates.
  bool is_new_exercise;
};

// Draws one of the candidates with the highest merits that the blueprint admits: a new exercise if
// it is the turn of one, and otherwise any. A merit of minus infinity rules a candidate out.
std::optional<Drawn> DrawNext(const Eigen::ArrayXf& merits, std::span<const int> candidates,
                              const Bank& bank, Blueprint& blueprint,
                              const SelectionRequest& request, Position position);

}  // namespace cogd
