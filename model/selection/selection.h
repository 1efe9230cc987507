#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/parameters/model.h"
#include "model/selection/curve_table.h"
#include "model/selection/reason.h"
#include "model/selection/request.h"
#include "model/student/overall_score.h"
#include "model/student/readiness.h"

namespace cogd {

enum class StopReason : uint8_t { kNone, kPrecision, kMastery, kLength, kEmptyPool, kDecision };
enum class Mastery : uint8_t { kMastered, kNotMastered, kUndecided };

struct Pick {
  std::string exercise_id;
  const Exercise* exercise;  // In the model.
  double predicted_score;
  double expected_gain;  // It assumes that the earlier picks have been answered.
  Reason reason;
};

struct Selection {
  const ConceptTree* tree = nullptr;   // The model's.
  std::vector<int> nodes;              // The goal's concepts.
  std::vector<Proficiency> diagnosis;  // By node of the tree.
  std::vector<Readiness> readiness;    // Likewise.
  StopReason stop_reason = StopReason::kNone;
  std::vector<Pick> picks;            // Empty exactly when there is a reason to stop.
  std::string shortage;               // Why the pool ran out, if it did.
  std::vector<Mastery> outcomes;      // For each of `nodes`, if there is a reason to stop.
  std::optional<OverallScore> score;  // Of the test, if that is the goal.
};

// Says whether a test can stop, and otherwise what to ask next. The same request always gives the
// same selection. `student` has taken the history and the test, up to the request's time.
// `curves` must be those of the student's model. Throws UnmetConstraints.
Selection SelectNext(const Student& student, const CurveTable& curves,
                     const SelectionRequest& request);

}  // namespace cogd
