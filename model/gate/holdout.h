#pragma once

#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/student/diagnosis.h"

namespace cogd {

// A course, split for the gate. Of a large course it has a sample of the students.
struct Holdout {
  DataSet training;
  // The whole histories of a tenth of the students, whom `training` lacks.
  std::vector<std::vector<Response>> new_students;
  // By student of `training`: a random tenth of the answers. A candidate with dynamics is not
  // judged on such answers, so its holdout leaves the histories whole.
  std::vector<std::vector<Response>> held_out;
};

Holdout MakeHoldout(const DataSet& whole, const Model& candidate, uint64_t seed);

// Roughly how many answers the holdout model is trained on. It is 0 if the course is too small for
// such a model to be told from chance.
int64_t HoldoutTrainingSize(const DataSet& whole);

}  // namespace cogd
