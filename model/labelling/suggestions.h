#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/parameters/model.h"

namespace cogd {

struct Suggestion {
  enum class Reason : uint8_t {
    kNoLabelsNear,    // Few labels reach it, or none.
    kUnsure,          // Labels reach it, but leave its concept open.
    kRepresentative,  // Its likeliest concept is probably right, and many others depend on that.
  };

  int exercise;
  Reason reason;
  double gain;  // Roughly, how many exercises' concepts its label is expected to settle.
};

// Up to `count` unlabelled exercises, the most useful first. Each is chosen as if those before it
// were labelled, so that the suggestions cover different parts of the course. See docs/model.md.
std::vector<Suggestion> SuggestExercises(const Model& model, int count,
                                         std::span<const int> excluded);

}  // namespace cogd
