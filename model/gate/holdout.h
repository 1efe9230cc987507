#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/student/diagnosis.h"

namespace cogd {

enum class HoldoutKind : uint8_t {
  // A warm start with hardly any new answers, which is nearly the active model. It is only checked
  // against the answers that it has seen.
  kNone,
  // For a course too small to be judged on one part of it: each student is held out of one fold.
  kFolds,
  // Students and single answers at random. Of a large course it has a sample of the students.
  kRandom,
  // Answers that came after the active model, which can therefore be judged on them too.
  kUnseen,
};

// A model that starts warm has seen every answer that the active model has.
HoldoutKind ChooseHoldout(const DataSet& whole, bool is_warm);

// Roughly how many answers the holdout models are trained on in all.
int64_t HoldoutTrainingSize(const DataSet& whole, HoldoutKind kind);

// A course, split for the gate.
struct Holdout {
  // A student's answers, of which `training` has only the first `known`.
  struct History {
    std::vector<Response> answers;
    size_t known = 0;
  };

  HoldoutKind kind;
  DataSet training;
  std::vector<History> histories;
  // By student of `training`: a random tenth of the answers. A candidate with dynamics is not
  // judged on such answers, so its holdout leaves the histories whole.
  std::vector<std::vector<Response>> held_out;
};

// One holdout, or one for each fold. There is none if the course has fewer than two answers.
std::vector<Holdout> MakeHoldouts(const DataSet& whole, HoldoutKind kind, const Model& candidate,
                                  uint64_t seed);

}  // namespace cogd
