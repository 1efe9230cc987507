#pragma once

#include <absl/status/statusor.h>

#include "cogd/v1/response.pb.h"
#include "validation/response_event.h"

namespace cogd {

// INVALID_ARGUMENT, naming `field`, unless the time is valid.
absl::StatusOr<ResponseTime> FromProto(std::string_view field,
                                       const google::protobuf::Timestamp& time);

google::protobuf::Timestamp ToProto(ResponseTime time);

// INVALID_ARGUMENT unless the response is valid.
absl::StatusOr<ResponseEvent> FromProto(const v1::Response& message);
v1::Response ToProto(const ResponseEvent& event);

}  // namespace cogd
