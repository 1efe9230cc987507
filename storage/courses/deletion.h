#pragma once

#include <string_view>

#include <absl/status/status.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

// Also takes the course out of its tokens, and revokes those that were for no other course.
absl::Status DeleteCourse(Database& database, std::string_view course_id);

}  // namespace cogd::storage
