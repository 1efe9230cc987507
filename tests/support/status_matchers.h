#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <absl/status/statusor.h>
#include <gmock/gmock.h>

namespace cogd {

// For steps that a test relies on: an error ends the test with its message.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename Value>
Value Must(absl::StatusOr<Value> result) {
  Must(result.status());
  return *std::move(result);
}

inline ::testing::Matcher<absl::Status> FailsWith(absl::StatusCode code, const std::string& cause) {
  return ::testing::AllOf(
      ::testing::Property("code", &absl::Status::code, code),
      ::testing::Property("message", &absl::Status::message, ::testing::HasSubstr(cause)));
}

inline ::testing::Matcher<absl::Status> IsInvalid(const std::string& cause) {
  return FailsWith(absl::StatusCode::kInvalidArgument, cause);
}

}  // namespace cogd
