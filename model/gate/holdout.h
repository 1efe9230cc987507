#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/student/diagnosis.h"

namespace cogd {

enum class HoldoutKind : uint8_t {
  // Too few answers to tell a holdout model from chance. The candidate is judged alone, on answers
  // that it has seen.
  kNone,
  // Students and single answers at random. Of a large course it has a sample of the students.
  kRandom,
  // Answers that came after the active model, which can therefore be judged on them too.
  kUnseen,
};

// A model that starts warm has seen every answer that the active model has.
HoldoutKind ChooseHoldout(const DataSet& whole, bool is_warm);

// Roughly how many answers the holdout model is trained on.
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

Holdout MakeHoldout(const DataSet& whole, HoldoutKind kind, const Model& candidate, uint64_t seed);

}  // namespace cogd
