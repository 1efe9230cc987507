#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/course/encodings.h"

// Which labels an encoder is tuned on, and when it is tuned again.
namespace cogd {

// An exercise that has both a text and labels.
struct LabelledText {
  int64_t text_hash;
  int64_t label_hash;       // Of the text and the texts of its leaves.
  std::vector<int> leaves;  // Those that have a text.
};

// Whether a course with so many exercises with text can gain from a tuning.
bool IsTuningWorthwhile(std::span<const LabelledText> labelled, int64_t unlabelled_count);

// A tuning stays while few labels change, so that an editor does not wait for a new one each time.
// It never stays once a text that it was taught has lost its labels and is among `unlabelled`,
// whose hashes are in ascending order.
bool MayKeep(const Tuning& tuning, std::span<const LabelledText> labelled,
             std::span<const int64_t> unlabelled);

// A new tuning, still without its adapter. It is not taught some labels, which can then judge it.
Tuning PlanTuning(std::span<const LabelledText> labelled, int leaf_count);

}  // namespace cogd
