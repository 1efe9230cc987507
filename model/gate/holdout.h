#pragma once

#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/student/diagnosis.h"

namespace cogd {

// A course with a tenth of its answers held out. Of a large course it has a sample of the students.
struct Holdout {
  DataSet training;
  std::vector<std::vector<Response>> held_out;  // By student of `training`.

  // With too few answers, a model trained on them could not be told from chance.
  bool IsWorthTraining() const;
};

Holdout MakeHoldout(const DataSet& whole, uint64_t seed);

}  // namespace cogd
