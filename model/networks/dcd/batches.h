#pragma once

#include <cstdint>
#include <vector>

#include "model/course/sparse_rows.h"
#include "model/recipe/dcd_options.h"

namespace cogd {

// Some students' scores. Both matrices have a row for each of those students.
struct StudentBatch {
  SparseRows training;
  SparseRows validation;
};

// Deals whole students into batches at random, so that each student is encoded once in a step.
// Every student in a batch has a training answer. If there are more than `max_students`, it takes a
// sample of them that still covers every exercise.
std::vector<StudentBatch> DealBatches(const SparseRows& scores, int exercise_count,
                                      const DcdOptions& options, uint64_t seed);

}  // namespace cogd
