#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "cogd/v1/response.pb.h"
#include "validation/response_event.h"

namespace cogd {

// Returns INVALID_ARGUMENT, naming `field`, unless the time is valid.
absl::StatusOr<ResponseTime> FromProto(std::string_view field,
                                       const google::protobuf::Timestamp& time);

// Reads the optional time of a question, and is empty unless `is_set`.
absl::StatusOr<AsOf> ToAsOf(std::string_view field, bool is_set,
                            const google::protobuf::Timestamp& time);

template <typename Request>
absl::StatusOr<AsOf> AsOfTime(const Request& request) {
  return ToAsOf("as_of_time", request.has_as_of_time(), request.as_of_time());
}

google::protobuf::Timestamp ToProto(ResponseTime time);

// These return INVALID_ARGUMENT unless the response is valid.
absl::StatusOr<ResponseEvent> FromProto(const v1::Response& message);
absl::StatusOr<Response> FromProto(const v1::Answer& message);

v1::Response ToProto(const ResponseEvent& event);
std::optional<double> ValueIn(const v1::Response& message, const ResponseField& field);

}  // namespace cogd
