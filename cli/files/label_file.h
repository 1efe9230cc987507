#pragma once

#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/course_files.h"
#include "cli/files/response_file.h"
#include "model/course/concept_tree.h"
#include "model/course/labels.h"

namespace cogd {

struct LabelFile {
  ConceptTree tree;
  LabelsByExercise labels;     // An entry for each exercise that the file says something about.
  bool has_ruled_out = false;  // Whether the file has a column of ruled-out concepts.
  std::string name;            // Of the file, if there is one.
};

// Reads a list of labels or a Q-matrix, or else the labels in a platform's `responses`, which may
// be null. The result has `tree`. If that is empty or may grow, the file's concepts are added to
// it.
absl::StatusOr<LabelFile> ReadLabels(const CourseFiles& files, ConceptTree tree,
                                     const ResponseFile* responses, Account& account);

// These two are its parts.
absl::Status ReadLabelList(const CourseFiles& files, TableReader& rows, bool takes_unknown,
                           LabelFile& file);
absl::Status ReadQMatrix(TableReader& rows, const ResponseFile* responses, bool takes_unknown,
                         LabelFile& file, Account& account);

// Adds those of the concepts that the tree lacks, at its top level.
absl::Status AddConcepts(const std::vector<Concept>& concepts, const std::string& place,
                         ConceptTree& tree);
// Keeps `leaves` ascending, and each of them once.
void InsertLeaf(int leaf, std::vector<int>& leaves);

}  // namespace cogd
