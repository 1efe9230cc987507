#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "storage/postgres/database.h"

// Bearer tokens. Only the hash of a token's secret is stored.
namespace cogd::storage {

// Each role includes the rights of the roles before it.
enum class Role : uint8_t { kRead, kWrite, kAdmin };
inline constexpr std::array<std::string_view, 3> kRoleNames = {"read", "write", "admin"};

inline std::string_view NameOf(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }
// Throws std::invalid_argument.
Role RoleNamed(std::string_view name);

struct Grant {
  Role role = Role::kRead;
  std::optional<std::vector<std::string>> course_ids;  // Absent for a grant on every course.
  std::vector<std::string> group_ids;
  std::string student_id;
  std::optional<absl::Time> expires_at;

  // Whether it sees only some students.
  bool is_limited() const { return !group_ids.empty() || !student_id.empty(); }
};

struct Token {
  int64_t id;
  std::string name;
  Grant grant;
  std::string secret_hash;
  absl::Time created_at;
  std::optional<absl::Time> revoked_at;
};

std::string HashSecret(std::string_view secret);

struct IssuedToken {
  int64_t id;
  std::string secret;
};

// 256 random bits, in hexadecimal digits. Throws std::runtime_error.
std::string RandomSecret();

// INVALID_ARGUMENT if the grant's parts do not fit together.
absl::StatusOr<IssuedToken> CreateToken(Database& database, std::string_view name,
                                        const Grant& grant);
absl::Status RevokeToken(Database& database, int64_t token_id);
// Lists all tokens, including revoked ones, oldest first.
absl::StatusOr<std::vector<Token>> ListTokens(Database& database);
// Changes whenever any token or platform does. It is 0 without either.
absl::StatusOr<int64_t> HashTokens(Database& database);

}  // namespace cogd::storage
