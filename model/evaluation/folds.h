#pragma once

#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/course/labels.h"
#include "model/evaluation/fit_results.h"

namespace cogd {

inline constexpr int kFoldCount = 5;

struct FoldOptions {
  int fold = 0;            // From 0 to kFoldCount - 1.
  double label_share = 1;  // Of the labelled exercises. Each concept keeps a label even so.
  bool shuffles_order = false;
  uint64_t seed = 0;
};

// What a model may see of a course, and the answers that it is asked to predict.
struct Fold {
  DataSet training;
  LabelsByExercise labels;  // Also of exercises that are not in `training`.
  std::vector<Pair> held_out;
  std::vector<double> held_out_scores;
};

// With one seed, each answer is held out of exactly one fold, whatever the share of labels.
Fold MakeFold(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options);
// The same for each student, with all their answers, which follow one another in `held_out`.
Fold MakeStudentFold(const DataSet& whole, const LabelsByExercise& labels,
                     const FoldOptions& options);

}  // namespace cogd
