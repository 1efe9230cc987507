#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/checked_responses.h"
#include "cli/files/label_file.h"
#include "cli/files/record_files.h"

namespace cogd {

// All of a command's files, read and checked.
struct CourseInput {
  RecordFiles records;
  LabelFile given;
  bool has_new_tree = false;
  std::optional<CheckedResponses> responses;
  Account account;

  // The labelled exercises that have neither a response nor a record in the files.
  std::vector<std::string> ExercisesWithOnlyLabels() const;
  // For a course that has none. `path` is the file that the warning is about.
  void AddOnlyConcept(const std::string& path);
  void WarnOfUnmatchedLabels(const std::vector<std::string>& exercise_ids);
};

// `files` must outlive the result. `stored_tree` is asked if they name concepts but have no tree.
absl::StatusOr<CourseInput> ReadCourseInput(
    const CourseFiles& files, absl::FunctionRef<absl::StatusOr<ConceptTree>()> stored_tree);

}  // namespace cogd
