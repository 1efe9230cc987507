#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

namespace cogd {

// The command line's way to a server.
class Client {
 public:
  explicit Client(std::string address);

  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request) const {
    grpc::ClientContext context;
    Reply reply;
    const grpc::Status status = (Stub(channel_).*method)(&context, request, &reply);
    if (!status.ok()) return ToStatus(status);
    return reply;
  }

  // For streams.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  absl::Status ToStatus(const grpc::Status& status) const;

 private:
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace cogd
