#include "server/http/connect_call.h"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "server/http/errors.h"
#include "server/http/json_codec.h"
#include "server/rpc/calls/call_flow.h"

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

// Owns the text instead of copying it.
grpc::Slice ToSlice(std::string text) {
  auto* owned = new std::string(std::move(text));
  return {owned->data(), owned->size(),
          [](void* string) { delete static_cast<std::string*>(string); }, owned};
}

// Deletes itself when it has replied.
class ConnectCall final : public Transport {
 public:
  ConnectCall(Exchange& exchange, Backend& backend, const Route& route, const MediaType& type,
              Clock::time_point deadline, const CallTimer& timer)
      : exchange_(&exchange),
        type_(&type),
        deadline_(deadline),
        timer_(timer),
        flow_(backend, *this, *type.codec, route, exchange.is_abandoned()) {}

  void Start() {
    exchange_->SetReplyHeader(kRequestIdHeader, flow_.request_id());
    exchange_->SetDeadline(deadline_);
    flow_.Start();
  }

  std::string_view Header(std::string_view name) const override { return exchange_->Header(name); }
  std::string Peer() const override { return exchange_->peer(); }
  bool IsPastDeadline() const override { return Clock::now() >= deadline_; }
  bool IsCancelled() const override { return exchange_->is_abandoned(); }

  bool MayReadMuch() const override {
    const uint64_t bytes = exchange_->BodyBytes().value_or(kMaxRequestBytes);
    return bytes > kUnreadBytesPerCall && bytes <= kMaxRequestBytes;  // More is refused unread.
  }

  void Read(grpc::ByteBuffer& request) override {
    exchange_->ReadBody([this, &request](absl::StatusOr<std::string> body) {
      if (!body.ok()) {
        flow_.OnNoRequest(body.status());
        return;
      }
      timer_.CountRequest();
      const auto take = [&] {  // The flow frees the bytes early, so it must be their only owner.
        const grpc::Slice slice = ToSlice(*std::move(body));
        grpc::ByteBuffer(&slice, 1).Swap(&request);
      };
      take();
      flow_.OnRequest();
    });
  }

  void Write(const grpc::Slice& /*reply*/) override {
    throw std::logic_error("only a stream has several replies");
  }

  void End(const grpc::Status& status, const grpc::Slice* reply) override {
    if (reply != nullptr) timer_.CountReply();
    timer_.End(status.error_code());
    Exchange& exchange = *exchange_;
    HttpReply result =
        reply == nullptr
            ? ErrorReply(status)
            : HttpReply{.content_type = type_->name,
                        .body = {reinterpret_cast<const char*>(reply->begin()), reply->size()}};
    // After its last reply the server may stop, and the flow refers to the server.
    delete this;
    exchange.Reply(std::move(result));
  }

 private:
  Exchange* exchange_;
  const MediaType* type_;
  Clock::time_point deadline_;
  CallTimer timer_;
  CallFlow flow_;
};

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
    (new ConnectCall(exchange, backend, route, *type, *deadline,
                     CallTimer(metrics, *metrics.Find(exchange.path()))))
        ->Start();
  }
}

}  // namespace cogd
