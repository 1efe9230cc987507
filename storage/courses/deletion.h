#pragma once

#include <string_view>

#include <absl/status/status.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

// Also takes the course out of its tokens, and revokes those that were for no other course.
absl::Status DeleteCourse(Database& database, std::string_view course_id);

// A backup of Citus reads the keys of courses and their rows at different instants. This deletes
// what it has of the courses that were created or deleted in between.
absl::Status DeletePartialCourses(Database& database);

}  // namespace cogd::storage
