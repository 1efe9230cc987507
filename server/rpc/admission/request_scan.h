#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/support/byte_buffer.h>

namespace cogd {

// What a request's bytes tell before they are parsed. Parsing can multiply their size by two
// hundred, because an empty row takes two bytes.
struct RequestScan {
  std::optional<std::string> course_id;  // Nothing if requests of this type name no course.
  int64_t memory_bytes = 0;              // An estimate of what parsing and handling it will need.
  absl::Status fault;                    // Why it must not be parsed, if so.
};

RequestScan ScanRequest(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type);

absl::Status UnparsableError();

}  // namespace cogd
