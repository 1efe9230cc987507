#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/course_files.h"
#include "model/course/data_set.h"
#include "model/course/labels.h"
#include "model/evaluation/figures.h"
#include "model/evaluation/fit_results.h"

// The input files. Every error names its file and line.
namespace cogd {

// Of `files`, these three use only what says how to read a file.
absl::StatusOr<std::vector<Pair>> ReadPairs(const std::string& path, const CourseFiles& files = {});
absl::StatusOr<std::vector<std::string>> ReadPool(const std::string& path,
                                                  const CourseFiles& files);
// In the order of each set's first row.
absl::StatusOr<std::vector<std::vector<std::string>>> ReadEnemySets(const std::string& path,
                                                                    const CourseFiles& files);

// A course with whatever is known of its truth.
struct KnownCourse {
  DataSet data;
  LabelsByExercise labels;
  TrueProficiency true_proficiency;
  Account account;
  // Set if the attempt policy may leave some attempts out of `data`. One that a later attempt has
  // displaced still counts in a prediction for a time between the two.
  std::optional<DataSet> all_attempts;
};

// Whether a true proficiency may have a time.
enum class TrueTimes : uint8_t { kRefused, kAllowed };

absl::StatusOr<KnownCourse> ReadKnownCourse(const CourseFiles& files,
                                            const std::string& true_proficiency_path = "",
                                            TrueTimes true_times = TrueTimes::kRefused);

}  // namespace cogd
