#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"
#include "model/course/prerequisites.h"

namespace cogd {

// Returns them each once, in the tree's order. Concepts are given as in a label sheet, so a cell
// may list several prerequisites, or none.
absl::StatusOr<std::vector<Prerequisite>> ReadPrerequisites(const CourseFiles& files,
                                                            const ConceptTree& tree);

}  // namespace cogd
