#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "model/course/concept_tree.h"
#include "model/course/labels.h"
#include "storage/courses/courses.h"
#include "storage/courses/exercises.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

// A course's concepts, labels and records. Every label is on a leaf of the tree.
struct CourseContent {
  ConceptTree tree;
  LabelsByExercise labels;
  Catalogue records;  // Has the concepts' records only if it was read with RecordDetail::kWhole.
  int64_t revision;
};

// Reads only what serving needs of the records.
absl::StatusOr<CourseContent> ReadCourseContent(Database& database, std::string_view course_id);
// The transaction must be repeatable-read.
CourseContent ReadCourseContent(Transaction& transaction, const Course& course,
                                RecordDetail detail);

struct DescribedTree {
  ConceptTree tree;
  ConceptRecords records;  // Of the concepts that have a description or an embedding.
};

absl::StatusOr<DescribedTree> ReadConcepts(Database& database, std::string_view course_id,
                                           bool with_embeddings);

// A field without a value keeps the stored one.
struct ConceptChange {
  std::optional<std::string> description;
  std::optional<std::vector<float>> embedding;
};

// Drops the labels and prerequisites that the stored tree has no place for, and returns their
// number. FAILED_PRECONDITION if the prerequisites form a cycle under it.
absl::StatusOr<int64_t> FitToTree(Transaction& transaction, int64_t course_key);

// The writes return the course's watermark, which stays the same if they change nothing. One with
// an `import_id` is taken back if that import is undone.

// FAILED_PRECONDITION if a concept that has labels is not a leaf of `tree`, if the course's
// embeddings would differ in length, or if its prerequisites would form a cycle. `changes` is by
// node, or is empty.
absl::StatusOr<int64_t> ReplaceTree(Database& database, std::string_view course_id,
                                    const ConceptTree& tree,
                                    const std::vector<ConceptChange>& changes = {},
                                    int64_t import_id = 0);

// INVALID_ARGUMENT unless they fit the stored tree.
absl::StatusOr<int64_t> ReplacePrerequisites(Database& database, std::string_view course_id,
                                             const std::vector<Prerequisite>& prerequisites,
                                             int64_t import_id = 0);

// `edit` gets the tree and an entry for each of the exercises, under the course's lock.
absl::StatusOr<int64_t> EditLabels(
    Database& database, std::string_view course_id, const std::vector<std::string>& exercise_ids,
    absl::FunctionRef<absl::Status(const ConceptTree&, LabelsByExercise&)> edit,
    int64_t import_id = 0);

}  // namespace cogd::storage
