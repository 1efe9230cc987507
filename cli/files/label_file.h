#pragma once

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"
#include "model/course/concept_tree.h"
#include "model/course/labels.h"

namespace cogd {

struct LabelFile {
  ConceptTree tree;
  LabelsByExercise labels;     // An entry for each exercise that the file says something about.
  bool has_ruled_out = false;  // Whether the file has a column of ruled-out concepts.
};

// Reads a list of labels or a Q-matrix, if there is one. The result has `tree` or, if that is
// empty, a flat one of the Q-matrix's columns.
absl::StatusOr<LabelFile> ReadLabels(const CourseFiles& files, ConceptTree tree);

}  // namespace cogd
