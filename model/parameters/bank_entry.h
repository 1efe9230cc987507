#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "model/course/irt_parameters.h"

// The *bank* describes each exercise on one overall ability. It is all that overall scores rest on,
// so another course or program that has it gives the same scores.
namespace cogd {

struct BankEntry {
  IrtParameters parameters;  // Empty unless the exercise is an anchor or had answers in training.
  IrtParameters errors;      // Their standard errors, if they were estimated.
  int64_t student_count = 0;
  // The root mean square gap between real and expected scores over the abilities: what chance does
  // not account for, and what it does. Both are 0 if there were too few answers to tell.
  float rmsd = 0;
  float chance_rmsd = 0;

  bool operator==(const BankEntry&) const = default;
};

struct BankSummary {
  int64_t student_count = 0;  // Of the training.
  LinearScale cohort;         // The mean and the standard deviation of their abilities.
  double reliability = 0;
  // Where the concepts' θ lies on the bank's scale. Only anchors tie the two together.
  std::optional<LinearScale> theta;

  bool operator==(const BankSummary&) const = default;
};

inline constexpr int kAbilityGroups = 5;

// Who chose one option of an exercise.
struct OptionStatistics {
  std::string choice;
  int64_t student_count = 0;
  float share = 0;
  std::array<float, kAbilityGroups> shares_by_ability = {};  // Weakest first.
  float correlation = 0;  // Of choosing it, with the ability that other answers show.
  bool is_key = false;

  bool operator==(const OptionStatistics&) const = default;
};

}  // namespace cogd
