#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "storage/admin/tokens.h"

namespace cogd {

// The students and groups that a caller may know of.
struct Scope {
  // Both are sorted, and absent if the token is not limited.
  std::optional<std::vector<std::string>> student_ids;
  std::optional<std::vector<std::string>> group_ids;

  // Only a token for groups needs the database.
  static absl::StatusOr<Scope> Of(const storage::Grant& grant, storage::Database& database);

  bool Covers(std::string_view student_id) const;

  // PERMISSION_DENIED if a request or a reply names anybody else, at any depth. A field names
  // students if its name ends in student_id or student_ids, and likewise groups.
  absl::Status Check(const google::protobuf::Message& message) const;
};

}  // namespace cogd
