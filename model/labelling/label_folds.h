#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/course/labels.h"

namespace cogd {

// A labelled exercise that stands in for the unlabelled ones.
struct HiddenExercise {
  int exercise;
  // How far it is typical of them, up to 1. People give each concept a label on purpose, so a rare
  // concept has a larger share of the labels than of the unlabelled exercises.
  double weight;
};

using LabelFold = std::vector<HiddenExercise>;

// Splits the given labels for cross-validation, spreading each concept's over the folds. Each fold
// is in random order, and none is empty. A concept's only label is hidden only if the course has
// concepts without any.
std::vector<LabelFold> MakeLabelFolds(std::span<const Labels> labels, int leaf_count,
                                      int fold_count, uint64_t seed);

std::vector<Labels> LabelsWithout(std::span<const Labels> labels, const LabelFold& fold);

// How many exercises are labelled with each leaf.
std::vector<int> CountLabels(std::span<const Labels> labels, int leaf_count);

}  // namespace cogd
