#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/courses/courses.h"
#include "storage/postgres/database.h"

// A model that starts warm stores snapshots only for the students who have answered since the
// active model. It shares that model's rows for the others.
namespace cogd::storage {

struct Inheritance {
  int64_t model_version;                 // The active one.
  std::vector<std::string> student_ids;  // Those who have answered since, in ascending order.
};

// All that snapshots depend on, apart from their model and the answers that were added. Two models
// can share snapshots only if this is the same for both.
std::string SnapshotBasis(const Course& course);

// For a model that was trained on the course as it was at `read`. Empty if it has to store all.
absl::StatusOr<std::optional<Inheritance>> FindInheritance(Database& database, const Course& read);

}  // namespace cogd::storage
