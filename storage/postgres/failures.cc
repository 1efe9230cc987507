#include "storage/postgres/failures.h"

#include <string_view>

#include <absl/log/log.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <pqxx/pqxx>

#include "storage/postgres/full_disk.h"
#include "validation/errors.h"

namespace cogd::storage {
namespace {

constexpr std::string_view kReadOnlyState = "25006";
constexpr std::string_view kDiskFullState = "53100";
constexpr std::string_view kOvertakenState = "CG001";  // From check_not_overtaken.
constexpr std::string_view kReadOnlyReason = "DATABASE_READ_ONLY";
constexpr std::string_view kDiskFullReason = "DATABASE_DISK_FULL";

bool IsTransient(std::string_view sqlstate) {
  // The classes for a lost connection, a deadlock, exhausted resources and a shutdown.
  const std::string_view kind = sqlstate.substr(0, 2);
  return kind == "08" || kind == "40" || kind == "53" || kind == "57";
}

std::string_view CauseOf(const std::exception& error) {
  // libpqxx's own words for this one have a place in the source code.
  if (dynamic_cast<const pqxx::in_doubt_error*>(&error) != nullptr) {
    return "the connection was lost during a commit, which may or may not have happened";
  }
  // Later lines are hints and details, which may quote a student's id.
  const std::string_view message = error.what();
  return absl::StripAsciiWhitespace(message.substr(0, message.find('\n')));
}

}  // namespace

absl::Status DescribeFailure(const std::exception& error, bool is_connection_lost) {
  const auto* failure = dynamic_cast<const pqxx::failure*>(&error);
  const std::string_view sqlstate = failure != nullptr ? failure->sqlstate() : "";
  const std::string_view cause = CauseOf(error);
  const bool is_lost = is_connection_lost || (failure != nullptr && failure->poisons_connection());

  if (sqlstate == kOvertakenState) return absl::AbortedError(cause);
  if (sqlstate == kReadOnlyState) {
    LOG_EVERY_N_SEC(WARNING, 30) << "the database is read-only: " << cause;
    return WithReason(kReadOnlyReason,
                      absl::UnavailableError(
                          absl::StrCat("database: it is read-only, as after a failover: ", cause)));
  }
  if (sqlstate == kDiskFullState || (is_lost && TellsOfFullDisk(error.what()))) NoteFullDisk();
  if (sqlstate == kDiskFullState || (is_lost && WasDiskFullLately())) {
    return WithReason(kDiskFullReason,
                      absl::UnavailableError(absl::StrCat("database: its disk is full (",
                                                          kNoSpaceLeft, "): ", cause)));
  }
  return {is_lost || IsTransient(sqlstate) ? absl::StatusCode::kUnavailable
                                           : absl::StatusCode::kInternal,
          absl::StrCat("database: ", cause)};
}

bool HasNoCode(const std::exception& error) {
  const auto* failure = dynamic_cast<const pqxx::failure*>(&error);
  return failure != nullptr && (failure->sqlstate() == "XX000" || failure->sqlstate().empty());
}

bool IsReadOnlyFailure(const absl::Status& status) {
  return status.GetPayload(kReasonPayload) == kReadOnlyReason;
}

}  // namespace cogd::storage
