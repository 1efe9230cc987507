#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"

// Named sets of a course's students.
namespace cogd::storage {

struct Group {
  std::string id;
  std::string name;
  int student_count;
};

// A part without a value keeps what is stored.
struct GroupChange {
  std::optional<std::string> name;
  std::optional<std::vector<std::string>> student_ids;
  std::vector<std::string> added_ids;
  std::vector<std::string> removed_ids;
};

// Creates the group if need be. INVALID_ARGUMENT if it would have more than kMaxGroupSize students.
absl::StatusOr<Group> UpdateGroup(Database& database, std::string_view course_id,
                                  std::string_view group_id, const GroupChange& change);
absl::Status DeleteGroup(Database& database, int64_t course_key, std::string_view group_id);

struct Roster {
  Group group;
  std::vector<std::string> student_ids;  // Sorted.
};

absl::StatusOr<Roster> ReadRoster(Database& database, int64_t course_key,
                                  std::string_view group_id);
// The students of any of the groups, sorted.
absl::StatusOr<std::vector<std::string>> ReadMembers(Database& database, std::string_view course_id,
                                                     const std::vector<std::string>& group_ids);
// With a `student_id`, only that student's groups, and with `group_ids`, only those.
absl::StatusOr<std::vector<Group>> ListGroups(
    Database& database, int64_t course_key, std::string_view student_id, std::string_view after_id,
    int limit, const std::optional<std::vector<std::string>>& group_ids = std::nullopt);

}  // namespace cogd::storage
