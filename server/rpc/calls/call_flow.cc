#include "server/rpc/calls/call_flow.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/arena.h>

#include "cogd/v1/options.pb.h"
#include "model/course/cancellation.h"

namespace cogd {
namespace {

constexpr std::chrono::milliseconds kPollInterval(100);
constexpr size_t kMaxQuickRequestBytes = 32 << 10;
constexpr std::chrono::milliseconds kMaxQuickTime(2);
constexpr size_t kMaxReplyBytes = 64 << 20;
constexpr size_t kFirstArenaBytes = 16 << 10;  // Enough for a reply about a hundred concepts.

// The kernel lets a thread that computes keep its core for milliseconds, and a short call needs a
// core several times on its way. A long one therefore offers its core to others much more often.
class PeriodicYield {
 public:
  void YieldIfDue() {
    if (Clock::now() < due_) return;
    std::this_thread::yield();
    due_ = Clock::now() + kInterval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds kInterval{200};
  static constexpr std::chrono::milliseconds kFirstInterval{2};

  Clock::time_point due_ = Clock::now() + kFirstInterval;
};

}  // namespace

CallFlow::CallFlow(Backend& backend, Transport& transport, const Codec& codec, const Route& route,
                   const std::atomic<bool>& is_cancelled)
    : transport_(&transport),
      codec_(&codec),
      rpc_(route.rpc),
      method_(&route.method),
      is_cancelled_(&is_cancelled),
      call_(backend, transport, *rpc_) {}

void CallFlow::Start() {
  absl::Status status = call_.Authorise(std::nullopt);
  // Streams that have not yet named their course count as one course.
  if (status.ok() && rpc_->server_streaming()) status = TakePermit();
  if (!status.ok()) {
    End(status);
  } else if (transport_->MayReadMuch()) {
    ReadThroughGate();
  } else {
    transport_->Read(request_);
  }
}

void CallFlow::OnRequest() {
  request_bytes_ = request_.Length();
  LeaveGate();
  if (const absl::Status status = Dispatch(); !status.ok()) End(status);
}

void CallFlow::OnNoRequest(const absl::Status& fault) {
  request_bytes_ = 0;
  LeaveGate();
  absl::Status status = call_.database().CheckCancellation();
  status.Update(fault);
  if (!rpc_->client_streaming()) {
    status.Update(absl::InvalidArgumentError("the call has no request"));
  }
  End(status);
}

void CallFlow::OnWritten(bool is_written) {
  if (!is_written) {
    End(Cancellation());
  } else if (!rpc_->client_streaming()) {
    PollLater();
  } else if (request_bytes_ > kSmallRequestBytes) {
    ReadThroughGate();
  } else {
    transport_->Read(request_);  // A stream may be idle for long, so it would waste a slot.
  }
}

void CallFlow::ReadThroughGate() {
  gate_ = rpc_->client_streaming() ? &backend().stream_reads : &backend().call_reads;
  const absl::Status status = gate_->Enter(read_, transport_->Peer());
  if (!status.ok()) End(status);
}

void CallFlow::LeaveGate() {
  if (ReadGate* gate = std::exchange(gate_, nullptr)) gate->Leave(read_, request_bytes_);
}

absl::Status CallFlow::Cancellation() {
  const absl::Status known = call_.database().CheckCancellation();
  return known.ok() ? absl::CancelledError("the call was cancelled") : known;
}

absl::Status CallFlow::TakePermit() {
  // A call that waits counts as a stream, so that it keeps no other call out.
  Shares& shares =
      rpc_->server_streaming() || call_.awaited() ? backend().streams : backend().calls;
  if (permit_.get() == &shares && permit_.get_deleter().course_id == call_.course_id()) {
    return absl::OkStatus();
  }
  permit_.reset();
  ABSL_ASSIGN_OR_RETURN(permit_, shares.TryAcquire(call_.course_id()));
  return absl::OkStatus();
}

absl::Status CallFlow::Dispatch() {
  const RequestScan scan = codec_->scan(request_, *rpc_->input_type());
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

template <typename Handler>
std::optional<absl::Status> CallFlow::Run(const Handler& handle) try {
  std::array<char, kFirstArenaBytes> first_block;
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  Method::Message& request = *method_->request_type->New(&arena);
  Method::Message& reply = *method_->reply_type->New(&arena);
  if (absl::Status fault = codec_->parse(request_, request); !fault.ok()) return fault;
  if (absl::Status refusal = call_.EnterScope(request); !refusal.ok()) return refusal;
  std::optional<absl::Status> status = handle(call_, request, reply);
  if (!status || !status->ok()) return status;
  // This catches a list that its handler has not narrowed, and a group that has changed meanwhile.
  if (absl::Status refusal = call_.scope().Check(reply); !refusal.ok()) return refusal;
  if (reply.ByteSizeLong() > kMaxReplyBytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the reply would be larger than ", kMaxReplyBytes >> 20, " MB; ask for less at once"));
  }
  is_last_ = !rpc_->server_streaming() || (method_->is_last && method_->is_last(reply));
  absl::StatusOr<grpc::Slice> bytes = codec_->serialise(reply);
  if (!bytes.ok()) return bytes.status();
  reply_ = *std::move(bytes);
  return status;
} catch (const Cancelled&) {
  return std::nullopt;
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

std::optional<absl::Status> CallFlow::TryQuickly() {
  if (!method_->handle_quickly || request_bytes_ > kMaxQuickRequestBytes ||
      !call_.grant().group_ids.empty() || !backend().pool.MayBypass(call_.course_id())) {
    return std::nullopt;
  }
  const auto limit = std::chrono::steady_clock::now() + kMaxQuickTime;
  const CancellationScope scope([limit] { return std::chrono::steady_clock::now() > limit; });
  return Run(method_->handle_quickly);
}

void CallFlow::Schedule() {
  ThreadPool& pool = method_->is_upload ? backend().upload_pool : backend().pool;
  pool.Schedule(call_.course_id(), memory_bytes_, [this] {
    if (const absl::Status unwanted = call_.database().CheckCancellation(); !unwanted.ok()) {
      End(unwanted);
      return false;
    }
    const CancellationScope scope([this, core = PeriodicYield()]() mutable {
      core.YieldIfDue();
      return is_cancelled_->load();
    });
    const std::optional<absl::Status> status = Run(method_->handle);
    // A call that fails may have committed its change all the same.
    if (rpc_->options().GetExtension(v1::rules).changes_course()) {
      backend().recent_courses.Forget(call_.course_id());
    }
    const bool has_finished = status && call_.database().CheckCancellation().ok();
    Reply(status ? *status : Cancellation());
    return has_finished;
  });
}

void CallFlow::Reply(const absl::Status& status) {
  if (!status.ok()) {
    End(status);
    return;
  }
  if (call_.TakeWait()) {
    const absl::Status admission = TakePermit();
    admission.ok() ? PollLater() : End(admission);
    return;
  }
  if (is_last_ || rpc_->client_streaming()) {
    DropRequest();
  } else if (std::ranges::equal(reply_, last_reply_)) {
    PollLater();
    return;
  }
  last_reply_ = reply_;
  if (is_last_) {
    permit_.reset();
    transport_->End(call_.End(status), &reply_);
  } else {
    transport_->Write(reply_);
  }
}

void CallFlow::PollLater() {
  alarm_.emplace().Set(std::chrono::system_clock::now() + kPollInterval, [this](bool) {
    const absl::Status status = call_.Authorise(std::string(call_.course_id()));
    status.ok() ? Schedule() : End(status);
  });
}

void CallFlow::DropRequest() {
  request_.Clear();
  memory_permit_.reset();
}

void CallFlow::End(const absl::Status& status) {
  DropRequest();
  permit_.reset();
  transport_->End(call_.End(status), nullptr);
}

}  // namespace cogd
