#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/course/data_set.h"
#include "model/course/labels.h"
#include "model/evaluation/fit_results.h"

namespace cogd {

inline constexpr int kFoldCount = 5;

struct FoldOptions {
  int fold = 0;                 // From 0 to kFoldCount - 1.
  double label_share = 1;       // The share of labelled exercises to keep. Each concept keeps one.
  bool shuffles_order = false;  // It also removes the times.
  uint64_t seed = 0;
  // Which of the training answers count. Without it, all those of the whole data set do.
  std::optional<AttemptPolicy> attempt_policy;
};

// What a model may see of a course, and the answers that it is asked to predict.
struct Fold {
  DataSet training;
  LabelsByExercise labels;  // It also covers exercises that `training` lacks.
  std::vector<Pair> held_out;
  std::vector<double> held_out_scores;
};

// With one seed, each first attempt is held out of exactly one fold, whatever the share of labels.
// Its repeats would give it away, so that fold's training lacks them too.
Fold MakeFold(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options);
// Holds out whole students instead: the `chosen` ones, or else the fold's fifth. Each student's
// answers follow one another in `held_out`, earliest first and with their times.
Fold MakeStudentFold(const DataSet& whole, const LabelsByExercise& labels,
                     const FoldOptions& options, const IdIndex& chosen = {});

struct HeldOutStudent {
  std::string id;
  std::vector<Response> answers;
};

// Groups the held-out answers of a fold that MakeStudentFold made, and keeps their order.
std::vector<HeldOutStudent> HeldOutStudents(const Fold& fold);

}  // namespace cogd
