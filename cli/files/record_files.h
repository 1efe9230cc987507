#pragma once

#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/course_files.h"
#include "model/course/catalogue.h"
#include "model/course/concept_tree.h"
#include "validation/records.h"

namespace cogd {

// What the concepts file and the exercises file say. A file that was not given says nothing.
struct RecordFiles {
  ConceptTree tree;
  // Has each exercise of the file, and each concept that has a description or an embedding.
  Catalogue catalogue;
  // The optional columns that each file has.
  ConceptFields concept_fields;
  ExerciseFields exercise_fields;
};

// Every error names its file and line.
absl::StatusOr<RecordFiles> ReadRecords(const CourseFiles& files, Account& account);

}  // namespace cogd
