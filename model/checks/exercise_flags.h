#pragma once

#include <cstdint>
#include <vector>

#include "model/parameters/model.h"

namespace cogd {

enum class ExerciseFlag : uint8_t {
  kWrongKey,
  kTooEasy,
  kTooHard,
  kNearDuplicate,
  kDrifted,
  kDistractor,
  kWeak,
  kMisfit
};

// Each of these trades faults that are missed against sound exercises that are flagged.
struct FlagOptions {
  // The slopes that sound exercises have, and those of exercises with a wrong key, where the
  // students who know more score less.
  Gaussian sound_slope = {0.9, 0.2};
  Gaussian wrong_key_slope = {-0.7, 0.2};
  // The share of exercises with a wrong key, before their slopes are seen. A wrong key mostly makes
  // an exercise look too hard, so it is commoner among those.
  double wrong_key_share = 0.05;
  double wrong_key_share_if_too_hard = 0.5;

  // Too easy and too hard, by the mean score.
  int64_t min_answers = 30;
  double easy_score = 0.95;
  double hard_score = 0.15;

  // The time of a drift is chosen among many, so it needs more standard errors than one test would.
  double min_drift = 0.7;
  double min_drift_errors = 4;

  // In the bank, for students with a standard deviation of 1. An exercise is weak if its
  // discrimination is two standard errors below the first number.
  double min_discrimination = 0.4;
  double max_rmsd = 0.08;
  double max_rmsd_over_chance = 2;
};

// In the order of the enum. A retired exercise has none, and is no other's duplicate.
std::vector<ExerciseFlag> FlagsOf(const Model& model, const Exercise& exercise,
                                  const FlagOptions& options = {});

}  // namespace cogd
