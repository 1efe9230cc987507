#include "server/rpc/calls/call.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "server/monitoring/log.h"
#include "server/rpc/admission/access.h"
#include "server/rpc/calls/status.h"
#include "validation/checks.h"

namespace cogd {
namespace {

constexpr size_t kMaxRequestIdBytes = 128;
constexpr absl::Duration kMinWarningInterval = absl::Milliseconds(100);

absl::Status CancellationOf(const Transport& transport) {
  if (transport.IsPastDeadline()) return DeadlineError();
  return transport.IsCancelled() ? absl::CancelledError("the call was cancelled")
                                 : absl::OkStatus();
}

std::string RequestIdOf(const Transport& transport) {
  const std::string_view id = transport.Header(kRequestIdHeader);
  if (!id.empty() && id.size() <= kMaxRequestIdBytes &&
      std::ranges::all_of(id, absl::ascii_isgraph)) {
    return std::string(id);
  }
  static std::atomic<uint64_t> next = uint64_t{std::random_device()()} << 32;
  return absl::StrCat(absl::Hex(next++, absl::kZeroPad16));
}

// The messages of these errors never quote a request, so they never contain a student's id.
bool ConcernsOperators(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status) || absl::IsUnavailable(status) ||
         absl::IsResourceExhausted(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status);
}

// In an outage or a flood, the log must not add to the load.
bool MayWarn() {
  static std::atomic<int64_t> last_nanos = 0;
  const int64_t now = absl::GetCurrentTimeNanos();
  int64_t last = last_nanos;
  return absl::Nanoseconds(now - last) >= kMinWarningInterval &&
         last_nanos.compare_exchange_strong(last, now);
}

}  // namespace

Call::Call(Backend& backend, const Transport& transport,
           const google::protobuf::MethodDescriptor& rpc)
    : backend_(&backend),
      transport_(&transport),
      rpc_(&rpc),
      request_id_(RequestIdOf(transport)),
      database_(backend.database.With([&transport] { return CancellationOf(transport); })) {}

absl::Status Call::Authorise(std::optional<std::string_view> course_id) {
  course_id_ = course_id.value_or("").substr(0, kMaxIdBytes);
  database_.set_course_id(course_id_);
  ABSL_ASSIGN_OR_RETURN(grant_,
                        cogd::Authorise(backend_->tokens.get(), authorization(), *rpc_, course_id));
  return course_id ? CheckId("course_id", *course_id) : absl::OkStatus();
}

absl::Status Call::EnterScope(const google::protobuf::Message& request) {
  ABSL_ASSIGN_OR_RETURN(scope_, Scope::Of(*grant_, database_));
  return scope_.Check(request);
}

bool Call::WaitFor(int64_t mark, absl::Duration limit) {
  awaited_ = mark;
  is_waiting_ =
      !backend_->is_stopping && absl::FromChrono(std::chrono::steady_clock::now() - start_) < limit;
  return is_waiting_;
}

grpc::Status Call::End(const absl::Status& status) {
  const bool is_warning = ConcernsOperators(status);
  if (backend_->logs_every_call || (is_warning && MayWarn())) {
    const std::chrono::duration<double, std::micro> time =
        std::chrono::steady_clock::now() - start_;
    const std::string code = absl::StatusCodeToString(status.code());
    std::vector<LogField> fields = {{"request_id", request_id_},
                                    {"method", rpc_->name()},
                                    {"course", course_id_},
                                    {"code", code},
                                    {"millis", std::round(time.count()) / 1000}};
    if (is_warning) fields.push_back({"error", status.message()});
    Log(is_warning ? absl::LogSeverity::kWarning : absl::LogSeverity::kInfo, "call ended", fields);
  }
  return ToGrpcStatus(status);
}

}  // namespace cogd
