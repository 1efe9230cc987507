#include "server/rpc/call_reactor.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include <absl/status/status_macros.h>
#include <google/protobuf/arena.h>
#include <grpcpp/alarm.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "model/course/cancellation.h"
#include "server/rpc/request_scan.h"

namespace cogd {
namespace {

constexpr std::chrono::milliseconds kPollInterval(100);
constexpr size_t kMaxQuickRequestBytes = 32 << 10;
constexpr std::chrono::milliseconds kMaxQuickTime(2);
constexpr size_t kFirstArenaBytes = 16 << 10;  // Enough for a reply about a hundred concepts.

// The kernel lets a thread that computes keep its core for milliseconds, and a short call needs a
// core several times on its way. A long one therefore offers its core to others much more often.
class Turn {
 public:
  void PassOnIfOver() {
    if (Clock::now() < end_) return;
    std::this_thread::yield();
    end_ = Clock::now() + kLength;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds kLength{200};
  static constexpr std::chrono::milliseconds kFirstLength{2};

  Clock::time_point end_ = Clock::now() + kFirstLength;
};

// At most one read, task, write or alarm is under way at a time, so only `is_cancelled_` is shared
// between threads. The last thing that each step does is to start the next, since the reactor may
// be deleted from then on.
class CallReactor final : public ByteReactor {
 public:
  CallReactor(Backend& backend, grpc::CallbackServerContext& context,
              const google::protobuf::MethodDescriptor& rpc, const Method& method)
      : context_(&context),
        rpc_(&rpc),
        method_(&method),
        call_(backend, context, *rpc.input_type()) {}

  void Start() {
    absl::Status status = call_.Authorise(std::nullopt);
    // Streams that have not yet named their course count as one course.
    if (status.ok() && rpc_->server_streaming()) status = TakePermit();
    status.ok() ? ReadThroughGate() : End(status);
  }

  void OnReadDone(bool has_request) override {
    request_bytes_ = has_request ? request_.Length() : 0;
    if (ReadGate* gate = std::exchange(gate_, nullptr)) gate->Leave(read_, request_bytes_);
    const absl::Status status = has_request ? Dispatch() : WithoutRequest();
    if (!has_request || !status.ok()) End(status);
  }

  void OnWriteDone(bool is_written) override {
    if (!is_written) {
      End(Cancellation());
    } else if (!rpc_->client_streaming()) {
      PollLater();
    } else if (request_bytes_ > kSmallRequestBytes) {
      ReadThroughGate();
    } else {
      StartRead(&request_);  // A stream may be idle for long, so it would waste a slot.
    }
  }

  // gRPC also calls this at the deadline, and when the server stops waiting for calls to end.
  void OnCancel() override { is_cancelled_ = true; }
  void OnDone() override { delete this; }

 private:
  Backend& backend() const { return call_.backend(); }

  void ReadThroughGate() {
    gate_ = rpc_->client_streaming() ? &backend().stream_reads : &backend().call_reads;
    const absl::Status status = gate_->Enter(read_, context_->peer());
    if (!status.ok()) End(status);
  }

  absl::Status Cancellation() {
    const absl::Status known = call_.database().CheckCancellation();
    return known.ok() ? absl::CancelledError("the call was cancelled") : known;
  }

  absl::Status WithoutRequest() {
    ABSL_RETURN_IF_ERROR(call_.database().CheckCancellation());
    if (rpc_->client_streaming()) return absl::OkStatus();
    return absl::InvalidArgumentError("the call has no request");
  }

  absl::Status TakePermit() {
    if (permit_ != nullptr && permit_.get_deleter().course_id == call_.course_id()) {
      return absl::OkStatus();
    }
    permit_.reset();
    Shares& shares = rpc_->server_streaming() ? backend().streams : backend().calls;
    ABSL_ASSIGN_OR_RETURN(permit_, shares.TryAcquire(call_.course_id()));
    return absl::OkStatus();
  }

  // Passes the request on, unless it returns an error.
  absl::Status Dispatch() {
    const RequestScan scan = ScanRequest(request_, *rpc_->input_type());
    ABSL_RETURN_IF_ERROR(call_.Authorise(scan.course_id));
    ABSL_RETURN_IF_ERROR(scan.fault);
    if (const std::optional<absl::Status> status = TryQuickly()) {
      Reply(*status);
      return absl::OkStatus();
    }
    ABSL_RETURN_IF_ERROR(TakePermit());
    if (request_bytes_ > kSmallRequestBytes) {
      const auto megabytes = static_cast<int64_t>(request_bytes_ >> 20U) + 1;
      ABSL_ASSIGN_OR_RETURN(memory_permit_,
                            backend().large_requests.TryAcquire(call_.course_id(), megabytes));
    }
    memory_bytes_ = scan.memory_bytes;
    Schedule();
    return absl::OkStatus();
  }

  // Returns nothing if the request is left to the thread pool.
  std::optional<absl::Status> TryQuickly() {
    if (!method_->handle_quickly || request_bytes_ > kMaxQuickRequestBytes ||
        !backend().pool.MayBypass(call_.course_id())) {
      return std::nullopt;
    }
    const auto limit = std::chrono::steady_clock::now() + kMaxQuickTime;
    const CancellationScope scope([limit] { return std::chrono::steady_clock::now() > limit; });
    return Run(method_->handle_quickly);
  }

  void Schedule() {
    backend().pool.Schedule(call_.course_id(), memory_bytes_, [this] {
      if (const absl::Status unwanted = call_.database().CheckCancellation(); !unwanted.ok()) {
        End(unwanted);
        return false;
      }
      const CancellationScope scope([this, turn = Turn()]() mutable {
        turn.PassOnIfOver();
        return is_cancelled_.load();
      });
      const std::optional<absl::Status> status = Run(method_->handle);
      const bool has_finished = status && call_.database().CheckCancellation().ok();
      Reply(status ? *status : Cancellation());
      return has_finished;
    });
  }

  // Parses the request and serialises the reply. Returns nothing if the handler gives up.
  template <typename Handler>
  std::optional<absl::Status> Run(const Handler& handle) try {
    std::array<char, kFirstArenaBytes> first_block;
    google::protobuf::Arena arena(first_block.data(), first_block.size());
    Method::Message& request = *method_->request_type->New(&arena);
    Method::Message& reply = *method_->reply_type->New(&arena);
    if (grpc::ProtoBufferReader reader(&request_); !request.ParseFromZeroCopyStream(&reader)) {
      return UnparsableError();
    }
    std::optional<absl::Status> status = handle(call_, request, reply);
    if (!status || !status->ok()) return status;
    is_last_ = !rpc_->server_streaming() || (method_->is_last && method_->is_last(reply));
    const grpc::Slice bytes(reply.ByteSizeLong());
    std::ignore = reply.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(bytes.begin()));
    reply_ = bytes;
    return status;
  } catch (const Cancelled&) {
    return std::nullopt;
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }

  void Reply(const absl::Status& status) {
    if (!status.ok()) {
      End(status);
      return;
    }
    if (is_last_ || rpc_->client_streaming()) {
      DropRequest();
    } else if (std::ranges::equal(reply_, last_reply_)) {
      PollLater();
      return;
    }
    last_reply_ = reply_;
    sent_ = grpc::ByteBuffer(&reply_, 1);
    if (is_last_) {
      permit_.reset();
      StartWriteAndFinish(&sent_, {}, call_.End(status));
    } else {
      StartWrite(&sent_);
    }
  }

  void PollLater() {
    alarm_.emplace().Set(std::chrono::system_clock::now() + kPollInterval, [this](bool) {
      const absl::Status status = call_.Authorise(std::string(call_.course_id()));
      status.ok() ? Schedule() : End(status);
    });
  }

  void DropRequest() {
    request_.Clear();
    memory_permit_.reset();
  }

  void End(const absl::Status& status) {
    DropRequest();
    permit_.reset();
    Finish(call_.End(status));
  }

  grpc::CallbackServerContext* context_;
  const google::protobuf::MethodDescriptor* rpc_;
  const Method* method_;
  Call call_;
  std::atomic<bool> is_cancelled_ = false;
  Shares::Permit permit_;
  Shares::Permit memory_permit_;

  ReadGate* gate_ = nullptr;  // The gate that `read_` has entered.
  ReadGate::Read read_{.start = [this] { StartRead(&request_); }};
  grpc::ByteBuffer request_;
  size_t request_bytes_ = 0;
  int64_t memory_bytes_ = 0;

  grpc::Slice reply_;
  bool is_last_ = false;
  grpc::Slice last_reply_;
  grpc::ByteBuffer sent_;
  std::optional<grpc::Alarm> alarm_;
};

}  // namespace

ByteReactor* StartCall(Backend& backend, grpc::CallbackServerContext& context,
                       const google::protobuf::MethodDescriptor& rpc, const Method& method) {
  auto* reactor = new CallReactor(backend, context, rpc, method);
  reactor->Start();
  return reactor;
}

}  // namespace cogd
