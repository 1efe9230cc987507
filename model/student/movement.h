#pragma once

#include <cstdint>
#include <span>

#include "model/student/student.h"

namespace cogd {

// The difference between two models' diagnoses of the same answers. It covers each pair of a
// student and a leaf on which the student has answers.
struct Movement {
  int64_t pairs = 0;
  double mean_change = 0;  // Of proficiency, up or down.
  double max_change = 0;
  int64_t gained = 0;  // Masteries.
  int64_t lost = 0;

  void Add(const Movement& other);
};

// One student under two models. `diagnosis` is that of `later`.
Movement MovementOf(const Student& earlier, const Student& later,
                    std::span<const Proficiency> diagnosis);

}  // namespace cogd
