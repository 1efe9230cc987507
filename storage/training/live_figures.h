#pragma once

#include <cstdint>
#include <map>

#include <absl/status/statusor.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

namespace cogd::storage {

// How well a model forecast the answers after its training, up to a watermark.
struct LiveFigures {
  int64_t watermark = 0;
  int64_t answer_count = 0;
  double log_loss = 0;
  double constant_log_loss = 0;
  double calibration_error = 0;

  bool operator==(const LiveFigures&) const = default;
};

// Does nothing if later figures are stored, if the model is gone, or if Postgres may have lost
// writes since `course` was read.
absl::Status SaveLiveFigures(Database& database, const Course& course, int64_t model_version,
                             const LiveFigures& figures);

// By model version, which is 0 for the untrained model.
absl::StatusOr<std::map<int64_t, LiveFigures>> ReadLiveFigures(Database& database,
                                                               int64_t course_key);

}  // namespace cogd::storage
