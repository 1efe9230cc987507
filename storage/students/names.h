#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

namespace cogd::storage {

using StudentNames = std::map<std::string, std::string>;  // By id.

// An empty name clears the student's.
absl::Status WriteStudentNames(Database& database, std::string_view course_id,
                               const StudentNames& names);
// Leaves out the students who have none.
absl::StatusOr<StudentNames> ReadStudentNames(Database& database, int64_t course_key,
                                              const std::vector<std::string>& student_ids);

}  // namespace cogd::storage
