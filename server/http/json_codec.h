#pragma once

#include "server/rpc/calls/codec.h"

namespace cogd {

// Protobuf's JSON. A request must be a single slice.
RequestScan ScanJson(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type);
absl::Status ParseJson(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
absl::StatusOr<grpc::Slice> SerialiseJson(const google::protobuf::Message& reply);
inline constexpr Codec kJsonCodec = {ScanJson, ParseJson, SerialiseJson};

}  // namespace cogd
