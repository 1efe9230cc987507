#pragma once

#include <absl/status/statusor.h>

#include "cogd/v1/response.pb.h"
#include "storage/responses.h"

namespace cogd {

// INVALID_ARGUMENT unless the response is valid.
absl::StatusOr<storage::Response> FromProto(const v1::Response& message);
v1::Response ToProto(const storage::Response& response);

}  // namespace cogd
