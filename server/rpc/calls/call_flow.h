#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include <google/protobuf/descriptor.h>
#include <grpcpp/alarm.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/rpc/calls/call.h"
#include "server/rpc/calls/codec.h"
#include "server/rpc/calls/method.h"
#include "server/rpc/calls/transport.h"

namespace cogd {

// Takes a call through its steps, each of which may refuse it before the next spends more on it:
// check the token, receive a request, scan it, admit it, and then parse and handle it on the thread
// pool.
//
// At most one read, task, write or alarm is under way at a time, so the members need no lock. The
// last thing that each step does is to start the next, since the flow may be deleted from then on.
class CallFlow {
 public:
  // The arguments must outlive the flow. A long computation reads `is_cancelled` very often.
  CallFlow(Backend& backend, Transport& transport, const Codec& codec, const Route& route,
           const std::atomic<bool>& is_cancelled);

  const std::string& request_id() const { return call_.request_id(); }

  void Start();
  void OnRequest();
  // `fault` is OK if the client has only ended its stream.
  void OnNoRequest(const absl::Status& fault = absl::OkStatus());
  void OnWritten(bool is_written);

 private:
  Backend& backend() const { return call_.backend(); }

  void ReadThroughGate();
  void LeaveGate();
  absl::Status Cancellation();
  absl::Status TakePermit();
  // Passes the request on, unless it returns an error.
  absl::Status Dispatch();
  // Returns nothing if the request is left to the thread pool.
  std::optional<absl::Status> TryQuickly();
  void Schedule();
  // Parses the request and serialises the reply. Returns nothing if the handler gives up.
  template <typename Handler>
  std::optional<absl::Status> Run(const Handler& handle);
  void Reply(const absl::Status& status);
  void PollLater();
  void DropRequest();
  void End(const absl::Status& status);

  Transport* transport_;
  const Codec* codec_;
  const google::protobuf::MethodDescriptor* rpc_;
  const Method* method_;
  const std::atomic<bool>* is_cancelled_;
  Call call_;
  Shares::Permit permit_;
  Shares::Permit memory_permit_;

  ReadGate* gate_ = nullptr;  // The gate that `read_` has entered.
  ReadGate::Read read_{.start = [this] { transport_->Read(request_); }};
  grpc::ByteBuffer request_;
  size_t request_bytes_ = 0;
  int64_t memory_bytes_ = 0;

  grpc::Slice reply_;
  bool is_last_ = false;
  grpc::Slice last_reply_;
  std::optional<grpc::Alarm> alarm_;
};

}  // namespace cogd
