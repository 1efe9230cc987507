#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

// Gives the editor this exercise for a minute, in place of any other. Returns false if another
// editor has it. An empty id only gives the other up.
absl::StatusOr<bool> ReserveExercise(Database& database, std::string_view course_id,
                                     std::string_view editor_id, std::string_view exercise_id);

}  // namespace cogd::storage
