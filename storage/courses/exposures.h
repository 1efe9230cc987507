#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/courses/courses.h"

// Counts the adaptive tests that each exercise is selected for. No exercise gets more than the
// course's max_exposure of the tests that have started, rounded up.
namespace cogd::storage {

// The exercises that have no room for another test.
absl::StatusOr<std::vector<std::string>> ReadOverexposed(Database& database, const Course& course,
                                                         bool starts_test);

// Counts these selections. If another has taken the room of one, it counts none, and gives ABORTED.
absl::Status CountExposures(Database& database, const Course& course, bool starts_test,
                            const std::vector<std::string>& exercise_ids);

void ClearExposures(Transaction& transaction, int64_t course_key);

struct Exposure {
  std::string exercise_id;
  int64_t test_count;
};

struct ExposureList {
  std::vector<Exposure> exposures;  // The most used first, and then by id.
  int64_t test_count = 0;
  int64_t exercise_count = 0;
  double overlap = 0;
};

absl::StatusOr<ExposureList> ListExposures(Database& database, int64_t course_key,
                                           const Exposure& after, int limit);

}  // namespace cogd::storage
