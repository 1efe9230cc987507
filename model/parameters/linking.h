#pragma once

#include <span>

#include "model/parameters/model.h"

// Puts one calibration of a bank on the scale of another, through the exercises that both have.
namespace cogd {

struct CommonExercise {
  const IrtParameters* inner;
  const IrtParameters* outer;
  double weight;
};

// `cohort` has the mean and the standard deviation of the students on the inner scale. An exercise
// that differs much between the two, as after a change of its key, counts for little.
// Without exercises, the scales are taken to be the same.
LinearScale LinkScales(std::span<const CommonExercise> common, LinearScale cohort);

// Moves the whole bank to the outer scale.
void RescaleBank(LinearScale scale, Model& model);

// Lets overall scores under `next` mean what they meant under `previous`, unless anchors have set
// their scale. The scale follows the students while they are few, and then holds.
void KeepBankScale(const Model& previous, Model& next);

}  // namespace cogd
