#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/status.h>

namespace cogd {

// The largest request, however it is encoded. A full batch with the longest ids takes half of it.
inline constexpr int kMaxRequestBytes = 16 << 20;
// The memory of requests in flight. docs/operations.md adds it up.
inline constexpr int kUnreadBytesPerCall = 256 << 10;
inline constexpr size_t kMaxTransportBytes = 384 << 20;

inline absl::Status DeadlineError() {
  return absl::DeadlineExceededError("the call's deadline has passed");
}

// What one call needs from the protocol that carries it, which is gRPC or Connect. Any thread may
// call these.
class Transport {
 public:
  virtual ~Transport() = default;

  // Empty if the client did not send it. `name` is in lower case.
  virtual std::string_view Header(std::string_view name) const = 0;
  // Names the connection.
  virtual std::string Peer() const = 0;
  virtual bool IsPastDeadline() const = 0;
  virtual bool IsCancelled() const = 0;
  // False if reading the request is known to take no more than kUnreadBytesPerCall.
  virtual bool MayReadMuch() const = 0;

  // Leads to CallFlow's OnRequest or OnNoRequest.
  virtual void Read(grpc::ByteBuffer& request) = 0;
  // Sends a stream's reply, and leads to CallFlow::OnWritten.
  virtual void Write(const grpc::Slice& reply) = 0;
  // Ends the call. `last_reply` may be null.
  virtual void End(const grpc::Status& status, const grpc::Slice* last_reply) = 0;
};

}  // namespace cogd
