#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/rpc/admission/request_scan.h"

namespace cogd {

// How a call's messages are encoded.
struct Codec {
  RequestScan (*scan)(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type);
  absl::Status (*parse)(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
  absl::StatusOr<grpc::Slice> (*serialise)(const google::protobuf::Message& reply);
};

// Protobuf's wire format.
absl::Status ParseBinary(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
absl::StatusOr<grpc::Slice> SerialiseBinary(const google::protobuf::Message& reply);
inline constexpr Codec kBinaryCodec = {ScanRequest, ParseBinary, SerialiseBinary};

}  // namespace cogd
