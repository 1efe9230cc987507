#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include <absl/status/statusor.h>

namespace cogd {

// The payloads of a status that become BadRequest's field and ErrorInfo's reason.
inline constexpr std::string_view kFieldPayload = "cogd/field";
inline constexpr std::string_view kReasonPayload = "cogd/reason";
// The payload of a status that sums up several faults. It has a printable line for each.
inline constexpr std::string_view kFaultListPayload = "cogd/faults";

// INVALID_ARGUMENT, with the message "`field` `fault`", as in "student_id is empty".
absl::Status BadField(std::string_view field, std::string_view fault);

// Adds the place of an error to its message, as in "updates[3]" or "answers.csv line 14". An OK
// status is unchanged.
absl::Status At(std::string_view place, const absl::Status& status);
absl::Status At(std::string_view list, int index, const absl::Status& status);

absl::Status WithReason(std::string_view reason, absl::Status status);

// Converts the exceptions that model/ throws into a status.
template <typename Call>
absl::StatusOr<std::invoke_result_t<Call>> Catching(absl::StatusCode code, const Call& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    return absl::Status(code, error.what());
  }
}

}  // namespace cogd
