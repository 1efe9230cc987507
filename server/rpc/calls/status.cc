#include "server/rpc/calls/status.h"

#include <optional>
#include <string>
#include <string_view>

#include <absl/strings/cord.h>
#include <utf8_validity.h>

#include "google/rpc/error_details.pb.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// A status travels in headers, and clients drop those that pass 8 KB.
constexpr size_t kMaxMessageBytes = 800;

std::string Shortened(std::string_view message) {
  const std::string_view start = message.substr(0, kMaxMessageBytes);
  const size_t kept = utf8_range::SpanStructurallyValid(start);
  return std::string(start.substr(0, kept)) + (kept < message.size() ? "..." : "");
}

}  // namespace

grpc::Status ToGrpcStatus(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  google::rpc::Status rich;
  rich.set_code(status.raw_code());
  rich.set_message(Shortened(status.message()));

  google::rpc::ErrorInfo info;
  info.set_domain("cogd");
  const std::optional<absl::Cord> reason = status.GetPayload(kReasonPayload);
  info.set_reason(reason ? std::string(*reason) : absl::StatusCodeToString(status.code()));
  std::ignore = rich.add_details()->PackFrom(info);

  if (const std::optional<absl::Cord> field = status.GetPayload(kFieldPayload)) {
    google::rpc::BadRequest request;
    google::rpc::BadRequest::FieldViolation& violation = *request.add_field_violations();
    violation.set_field(std::string(*field));
    violation.set_description(rich.message());
    std::ignore = rich.add_details()->PackFrom(request);
  }
  return {static_cast<grpc::StatusCode>(status.code()), rich.message(), rich.SerializeAsString()};
}

}  // namespace cogd
