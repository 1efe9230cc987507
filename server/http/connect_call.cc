#include "server/http/connect_call.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "server/http/errors.h"
#include "server/http/http_call.h"
#include "server/http/json_codec.h"

namespace cogd {
namespace {

using Clock = Exchange::Clock;

struct MediaType {
  std::string_view name;
  const Codec* codec;
};

constexpr auto kMediaTypes =
    std::to_array<MediaType>({{kJsonType, &kJsonCodec}, {"application/proto", &kBinaryCodec}});
constexpr auto kStreamTypes =
    std::to_array<std::string_view>({"application/connect+json", "application/connect+proto"});

// Without parameters, such as the character set.
std::string MediaTypeOf(const Exchange& exchange) {
  const std::string_view value = exchange.Header("content-type");
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(value.substr(0, value.find(';'))));
}

HttpReply RefuseStream(const google::protobuf::MethodDescriptor& rpc, std::string_view media_type) {
  const absl::Status refusal = absl::UnimplementedError(absl::StrCat(
      rpc.name(), " is a stream, and streams are served only over gRPC; use a unary RPC here"));
  const auto* type = std::ranges::find(kStreamTypes, media_type);
  if (type == kStreamTypes.end()) return ErrorReply(refusal);
  return {.content_type = *type, .body = EndOfStream(refusal)};
}

absl::Status CheckProtocol(const Exchange& exchange) {
  const std::string_view version = exchange.Header("connect-protocol-version");
  if (!version.empty() && version != "1") {
    return absl::InvalidArgumentError("Connect-Protocol-Version must be 1");
  }
  const std::string_view encoding = exchange.Header("content-encoding");
  if (!encoding.empty() && !absl::EqualsIgnoreCase(encoding, "identity") &&
      !absl::EqualsIgnoreCase(encoding, "gzip")) {
    return absl::UnimplementedError("Content-Encoding must be gzip or identity");
  }
  return absl::OkStatus();
}

absl::StatusOr<Clock::time_point> DeadlineOf(const Exchange& exchange) {
  constexpr size_t kMaxDigits = 10;
  const std::string_view text = exchange.Header("connect-timeout-ms");
  if (text.empty()) return Clock::time_point::max();
  uint64_t millis = 0;
  if (text.size() > kMaxDigits || !absl::SimpleAtoi(text, &millis)) {
    return absl::InvalidArgumentError(
        "Connect-Timeout-Ms must be a whole number of milliseconds, of at most 10 digits");
  }
  return Clock::now() + std::chrono::milliseconds(millis);
}

}  // namespace

void StartConnectCall(Exchange& exchange, Backend& backend, const Route& route,
                      CallMetrics& metrics) {
  const std::string type_name = MediaTypeOf(exchange);
  const auto* type = std::ranges::find(kMediaTypes, type_name, &MediaType::name);
  const absl::StatusOr<Clock::time_point> deadline = DeadlineOf(exchange);
  absl::Status fault = CheckProtocol(exchange);
  fault.Update(deadline.status());
  if (route.rpc->client_streaming() || route.rpc->server_streaming()) {
    exchange.Reply(RefuseStream(*route.rpc, type_name));
  } else if (type == kMediaTypes.end()) {
    exchange.Reply(ErrorReply(
        415,
        absl::InvalidArgumentError("Content-Type must be application/json or application/proto")));
  } else if (!fault.ok()) {
    exchange.Reply(ErrorReply(fault));
  } else {
    const auto to_reply = [type](const grpc::Status& status, std::string_view reply) {
      return status.ok() ? HttpReply{200, type->name, std::string(reply)} : ErrorReply(status);
    };
    StartHttpCall(exchange, backend, route,
                  {.codec = type->codec, .deadline = *deadline, .to_reply = to_reply},
                  CallTimer(metrics, *metrics.Find(exchange.path())));
  }
}

}  // namespace cogd
