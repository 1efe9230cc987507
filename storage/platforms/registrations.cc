#include "storage/platforms/registrations.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "storage/courses/course_row.h"

namespace cogd::storage {
namespace {

constexpr int kMaxRegistrations = 100;

Registration ToRegistration(pqxx::row_ref row) {
  const auto bytes = row["registration"].as<pqxx::bytes>();
  return {row["course_id"].as<std::string>(), row["platform_id"].as<std::string>(),
          std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()),
          row["private_key"].as<std::string>()};
}

}  // namespace

absl::Status WriteRegistration(Database& database, const Registration& registration) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::Status {
    const pqxx::result course =
        Run(transaction, "SELECT course_key FROM course_keys WHERE course_id = $1 FOR UPDATE",
            registration.course_id);
    if (course.empty()) return NoCourseError(registration.course_id);
    const auto key = course.one_field().as<int64_t>();
    Run(transaction, R"sql(
        INSERT INTO platforms VALUES ($1, $2, decode($3, 'hex'), $4)
        ON CONFLICT (course_key, platform_id) DO UPDATE SET registration = excluded.registration)sql",
        key, registration.platform_id, absl::BytesToHexString(registration.bytes),
        registration.private_key);
    if (Run(transaction, "SELECT FROM platforms WHERE course_key = $1", key).size() <=
        kMaxRegistrations) {
      return absl::OkStatus();
    }
    return absl::FailedPreconditionError(
        absl::StrCat("a course may have at most ", kMaxRegistrations, " platforms"));
  });
}

absl::Status DeleteRegistration(Database& database, int64_t course_key,
                                std::string_view platform_id) {
  return Transact<Autocommit>(database, [&](Transaction& transaction) {
    const pqxx::result deleted =
        Run(transaction, "DELETE FROM platforms WHERE course_key = $1 AND platform_id = $2",
            course_key, platform_id);
    if (deleted.affected_rows() > 0) return absl::OkStatus();
    return absl::NotFoundError(absl::StrCat("the course has no platform \"", platform_id,
                                            "\"; see `cogd platforms list`"));
  });
}

absl::StatusOr<std::vector<Registration>> ListRegistrations(Database& database,
                                                            std::string_view course_id) {
  return SelectAll(database, ToRegistration, R"sql(
      SELECT course_id, platform_id, registration, private_key
      FROM platforms JOIN course_keys USING (course_key)
      WHERE $1 IN ('', course_id) ORDER BY course_key, platform_id)sql",
                   course_id);
}

absl::StatusOr<bool> UseNonce(Database& database, std::string_view course_id,
                              std::string_view nonce, absl::Duration lifetime) {
  return Transact<Writing>(database, [&](Transaction& transaction) -> absl::StatusOr<bool> {
    ABSL_ASSIGN_OR_RETURN(const Course course, HoldCourse(transaction, course_id));
    Run(transaction, R"sql(
        DELETE FROM used_nonces
        WHERE course_key = $1 AND used_at < now() - make_interval(secs => $2))sql",
        course.key, absl::ToInt64Seconds(lifetime));
    return Run(transaction, "INSERT INTO used_nonces VALUES ($1, $2) ON CONFLICT DO NOTHING",
               course.key, nonce)
               .affected_rows() > 0;
  });
}

}  // namespace cogd::storage
