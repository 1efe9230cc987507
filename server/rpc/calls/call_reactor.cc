#include "server/rpc/calls/call_reactor.h"

#include <atomic>
#include <chrono>
#include <string>

#include "server/rpc/calls/call_flow.h"

namespace cogd {
namespace {

class CallReactor final : public ByteReactor, public Transport {
 public:
  CallReactor(Backend& backend, grpc::CallbackServerContext& context, const Route& route)
      : context_(&context), flow_(backend, *this, kBinaryCodec, route, is_cancelled_) {}

  void Start() { flow_.Start(); }

  std::string_view Header(std::string_view name) const override {
    const auto found = context_->client_metadata().find({name.data(), name.size()});
    if (found == context_->client_metadata().end()) return {};
    return {found->second.data(), found->second.size()};
  }
  std::string Peer() const override { return context_->peer(); }
  bool IsPastDeadline() const override {
    return std::chrono::system_clock::now() > context_->deadline();
  }
  bool IsCancelled() const override { return context_->IsCancelled(); }
  bool MayReadMuch() const override { return true; }

  void Read(grpc::ByteBuffer& request) override { StartRead(&request); }

  void Write(const grpc::Slice& reply) override {
    sent_ = grpc::ByteBuffer(&reply, 1);
    StartWrite(&sent_);
  }

  void End(const grpc::Status& status, const grpc::Slice* last_reply) override {
    context_->AddTrailingMetadata(kRequestIdHeader, flow_.request_id());
    if (last_reply == nullptr) {
      Finish(status);
    } else {
      sent_ = grpc::ByteBuffer(last_reply, 1);
      StartWriteAndFinish(&sent_, {}, status);
    }
  }

  void OnReadDone(bool has_request) override {
    has_request ? flow_.OnRequest() : flow_.OnNoRequest();
  }
  void OnWriteDone(bool is_written) override { flow_.OnWritten(is_written); }
  // gRPC also calls this at the deadline, and when the server stops waiting for calls to end.
  void OnCancel() override { is_cancelled_ = true; }
  void OnDone() override { delete this; }

 private:
  grpc::CallbackServerContext* context_;
  std::atomic<bool> is_cancelled_ = false;
  CallFlow flow_;
  grpc::ByteBuffer sent_;
};

}  // namespace

ByteReactor* StartCall(Backend& backend, grpc::CallbackServerContext& context, const Route& route) {
  auto* reactor = new CallReactor(backend, context, route);
  reactor->Start();
  return reactor;
}

}  // namespace cogd
