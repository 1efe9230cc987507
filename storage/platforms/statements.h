#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

// What a course keeps of xAPI statements, besides their responses.
namespace cogd::storage {

inline constexpr size_t kMaxSkipExamples = 5;

struct SkipTally {
  int cause = 0;  // As platform.proto numbers it.
  int64_t count = 0;
  std::vector<std::string> examples;  // The latest first.
  absl::Time last_at;
};

// `skipped` must be in the order of its causes.
absl::Status NoteStatements(Database& database, std::string_view course_id,
                            const std::vector<std::string>& voided_ids,
                            const std::vector<SkipTally>& skipped);
absl::StatusOr<std::vector<SkipTally>> ReadSkipped(Database& database, int64_t course_key);

struct FollowUp {
  std::vector<std::string> voided_ids;
  std::vector<std::string> exercises_without_text;
};

// Says which of some statements are voided, and which of some exercises need a text.
absl::StatusOr<FollowUp> FindFollowUp(Database& database, std::string_view course_id,
                                      const std::vector<std::string_view>& statement_ids,
                                      const std::vector<std::string_view>& exercise_ids);

}  // namespace cogd::storage
