#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "model/course/data_set.h"
#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

// All of a course at one instant: exactly the writes up to `course.watermark`.
struct TrainingData {
  Course course;
  DataSet data;
  int64_t last_arrival = -1;
  // By student: the arrival of the first response. Only an erasure deletes that row.
  std::vector<int64_t> first_arrivals;
  // Whether the active model still rests on no student who has been erased.
  bool is_active_model_clean = false;
};

// If responses have only been added since an `earlier` reading of the course, it reads only the
// students who gave them. The result is the same. Of that reading's data set it needs the ids, the
// responses and the attempt policy.
absl::StatusOr<TrainingData> ReadTrainingData(Database& database, std::string_view course_id,
                                              std::optional<TrainingData> earlier = std::nullopt);

}  // namespace cogd::storage
