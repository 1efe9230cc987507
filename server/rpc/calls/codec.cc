#include "server/rpc/calls/codec.h"

#include <tuple>

#include <grpcpp/support/proto_buffer_reader.h>

namespace cogd {

absl::Status ParseBinary(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  grpc::ProtoBufferReader reader(&bytes);
  return request.ParseFromZeroCopyStream(&reader) ? absl::OkStatus() : UnparsableError();
}

absl::StatusOr<grpc::Slice> SerialiseBinary(const google::protobuf::Message& reply) {
  grpc::Slice bytes(reply.ByteSizeLong());
  std::ignore = reply.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(bytes.begin()));
  return bytes;
}

}  // namespace cogd
