#include "storage/admin/tokens.h"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "storage/admin/history.h"
#include "storage/postgres/sql.h"

namespace cogd::storage {
namespace {

using Bytes256 = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

std::string ToHex(const Bytes256& bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Token ToToken(pqxx::row_ref row) {
  Token token{.id = row["token_id"].as<int64_t>(),
              .name = row["token_name"].as<std::string>(),
              .grant = {.role = RoleNamed(row["token_role"].view()),
                        .group_ids = ToVector<std::string>(row["group_ids"]),
                        .student_id = row["student_id"].as<std::string>(),
                        .expires_at = ToTimeIfAny(row["expires_at"])},
              .secret_hash = row["secret_hash"].as<std::string>(),
              .created_at = ToTime(row["created_at"]),
              .revoked_at = ToTimeIfAny(row["revoked_at"])};
  if (!row["course_ids"].is_null())
    token.grant.course_ids = ToVector<std::string>(row["course_ids"]);
  return token;
}

absl::Status CheckGrant(const Grant& grant) {
  if (grant.expires_at && *grant.expires_at <= absl::Now()) {
    return absl::InvalidArgumentError("the token would have expired already");
  }
  if (!grant.is_limited()) return absl::OkStatus();
  if (!grant.group_ids.empty() && !grant.student_id.empty()) {
    return absl::InvalidArgumentError("a token is for some groups or for one student, not both");
  }
  // A writer could learn of other students' responses, and keep them out, by their event ids.
  if (grant.role == Role::kRead && grant.course_ids && grant.course_ids->size() == 1) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "a token for groups or a student needs the role read, and exactly one course");
}

}  // namespace

Role RoleNamed(std::string_view name) {
  for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
    if (NameOf(role) == name) return role;
  }
  throw std::invalid_argument(absl::StrCat("there is no role \"", name, "\""));
}

// A secret is 256 random bits, so its hash needs no salt and no stretching.
std::string HashSecret(std::string_view secret) {
  Bytes256 hash;
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), hash.data());
  return ToHex(hash);
}

std::string RandomSecret() {
  Bytes256 random;
  if (RAND_bytes(random.data(), random.size()) != 1) {
    throw std::runtime_error("the system gives no random bytes");
  }
  return ToHex(random);
}

absl::StatusOr<IssuedToken> CreateToken(Database& database, std::string_view name,
                                        const Grant& grant) {
  ABSL_RETURN_IF_ERROR(CheckGrant(grant));
  const std::string secret = "cogd_" + RandomSecret();
  std::optional<int64_t> expiry;
  if (grant.expires_at) expiry = absl::ToUnixMicros(*grant.expires_at);
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<IssuedToken> {
    const auto [sequence, highest] = transaction.query1<std::string, int64_t>(
        "SELECT pg_get_serial_sequence('tokens', 'token_id'), coalesce(max(token_id), 0) FROM "
        "tokens");
    const int64_t id = TakeNumberAbove(transaction, sequence, highest);
    Run(transaction, R"sql(
        INSERT INTO tokens (secret_hash, token_name, token_role, course_ids, group_ids, student_id,
                            expires_at, token_id)
        OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4, $5, $6, $7, $8))sql",
        HashSecret(secret), name, NameOf(grant.role), grant.course_ids, grant.group_ids,
        grant.student_id, ToSqlTime(expiry), id);
    return IssuedToken{id, secret};
  });
}

absl::Status RevokeToken(Database& database, int64_t token_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    const pqxx::result rows = Run(
        transaction,
        "UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE token_id = $1", token_id);
    if (rows.affected_rows() > 0) return absl::OkStatus();
    return absl::NotFoundError(
        absl::StrCat("there is no token ", token_id, "; see `cogd tokens list`"));
  });
}

absl::StatusOr<std::vector<Token>> ListTokens(Database& database) {
  return SelectAll(database, ToToken, R"sql(
      SELECT token_id, token_name, token_role, course_ids, secret_hash, group_ids, student_id,
             unix_micros(expires_at) AS expires_at,
             unix_micros(created_at) AS created_at, unix_micros(revoked_at) AS revoked_at
      FROM tokens ORDER BY token_id)sql");
}

absl::StatusOr<int64_t> HashTokens(Database& database) {
  return Transact<Autocommit>(database, [](Transaction& transaction) -> absl::StatusOr<int64_t> {
    return transaction.query_value<int64_t>(R"sql(
        SELECT (SELECT coalesce(bit_xor(hashtextextended(tokens::text, 0)), 0) FROM tokens)
             # (SELECT coalesce(bit_xor(hashtextextended(platforms::text, 0)), 0) FROM platforms))sql");
  });
}

}  // namespace cogd::storage
