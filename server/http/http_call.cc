#include "server/http/http_call.h"

#include <stdexcept>
#include <utility>

#include "server/rpc/calls/call_flow.h"

namespace cogd {
namespace {

// Owns the text instead of copying it.
grpc::Slice ToSlice(std::string text) {
  auto* owned = new std::string(std::move(text));
  return {owned->data(), owned->size(),
          [](void* string) { delete static_cast<std::string*>(string); }, owned};
}

// Deletes itself when it has replied.
class HttpCall final : public Transport {
 public:
  HttpCall(Exchange& exchange, Backend& backend, const Route& route, CallMapping mapping,
           const CallTimer& timer)
      : exchange_(&exchange),
        mapping_(std::move(mapping)),
        timer_(timer),
        flow_(backend, *this, *mapping_.codec, route, exchange.is_abandoned()) {}

  void Start() {
    exchange_->SetReplyHeader(kRequestIdHeader, flow_.request_id());
    exchange_->SetDeadline(mapping_.deadline);
    flow_.Start();
  }

  std::string_view Header(std::string_view name) const override {
    if (name == "authorization" && !mapping_.authorization.empty()) return mapping_.authorization;
    return exchange_->Header(name);
  }
  std::string Peer() const override { return exchange_->peer(); }
  bool IsPastDeadline() const override { return Exchange::Clock::now() >= mapping_.deadline; }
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
        const grpc::Slice slice = ToSlice(mapping_.to_request(*std::move(body)));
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
    HttpReply result = mapping_.to_reply(
        status, reply == nullptr ? ""
                                 : std::string_view(reinterpret_cast<const char*>(reply->begin()),
                                                    reply->size()));
    // After its last reply the server may stop, and the flow refers to the server.
    delete this;
    exchange.Reply(std::move(result));
  }

 private:
  Exchange* exchange_;
  CallMapping mapping_;
  CallTimer timer_;
  CallFlow flow_;
};

}  // namespace

void StartHttpCall(Exchange& exchange, Backend& backend, const Route& route, CallMapping mapping,
                   const CallTimer& timer) {
  (new HttpCall(exchange, backend, route, std::move(mapping), timer))->Start();
}

}  // namespace cogd
