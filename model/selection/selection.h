#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/parameters/model.h"
#include "model/selection/curve_table.h"
#include "model/selection/request.h"
#include "model/student/diagnosis.h"

namespace cogd {

enum class StopReason : uint8_t { kNone, kPrecision, kMastery, kLength, kEmptyPool };

struct Pick {
  std::string exercise_id;
  const Exercise* exercise;  // In the model.
  double predicted_score;
  double expected_gain;  // Once the picks before it are answered.
};

struct Selection {
  std::vector<int> nodes;              // The goal's concepts.
  std::vector<Proficiency> diagnosis;  // By node of the tree.
  StopReason stop_reason = StopReason::kNone;
  std::vector<Pick> picks;  // Empty just if there is a reason to stop.
  std::string shortage;     // What became of the pool, if it ran out.
};

// Says whether a test can stop, and otherwise what to ask next. One request always gives one
// selection. `curves` are the model's. Throws UnmetConstraints.
Selection SelectNext(const Model& model, const CurveTable& curves, const SelectionRequest& request);

}  // namespace cogd
