#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "server/cache/model_cache.h"
#include "storage/feed/handover.h"

// Lets work in the background see students exactly as replies do.
namespace cogd {

// Empty if the course has nothing to judge students with.
absl::StatusOr<storage::SeeStudent> ServedStudents(storage::Database& database, ModelCache& models,
                                                   const storage::Course& course);

// `database` and `models` must outlive the result.
absl::StatusOr<storage::Handover> PrepareHandover(storage::Database& database, ModelCache& models,
                                                  std::string_view course_id);

}  // namespace cogd
