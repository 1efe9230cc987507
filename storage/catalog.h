#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "model/course/concept_tree.h"
#include "model/course/labels.h"
#include "storage/database.h"

namespace cogd::storage {

// A course's concepts and labels. Every label is on a leaf of the tree.
struct Catalog {
  ConceptTree tree;
  LabelsByExercise labels;
  int64_t revision;
};

absl::StatusOr<Catalog> ReadCatalog(Database& database, std::string_view course_id);
// The transaction must be repeatable-read.
absl::StatusOr<Catalog> ReadCatalog(Transaction& transaction, std::string_view course_id);

// Both writes return the course's watermark, which stays the same if they change nothing.

// FAILED_PRECONDITION if a concept that has labels is not a leaf of `tree`.
absl::StatusOr<int64_t> ReplaceTree(Database& database, std::string_view course_id,
                                    const ConceptTree& tree);

// `edit` gets the tree and an entry for each of the exercises, under the course's lock.
absl::StatusOr<int64_t> EditLabels(
    Database& database, std::string_view course_id, const std::vector<std::string>& exercise_ids,
    absl::FunctionRef<absl::Status(const ConceptTree&, LabelsByExercise&)> edit);

}  // namespace cogd::storage
