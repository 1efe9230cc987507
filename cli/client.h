#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "model/concept_tree.h"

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

  // For a request that has nothing but the course.
  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Get(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                         Reply*),
                            const std::string& course_id) const {
    Request request;
    request.set_course_id(course_id);
    return Call(method, request);
  }

  template <typename Stub, typename Request, typename Reply, typename TakePage>
  absl::Status ForEachPage(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                        Reply*),
                           const std::string& course_id, const TakePage& take_page) const {
    Request request;
    request.set_course_id(course_id);
    request.set_page_size(INT32_MAX);  // As many as the server allows.
    do {
      ABSL_ASSIGN_OR_RETURN(const Reply page, Call(method, request));
      take_page(page);
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  absl::StatusOr<ConceptTree> FetchTree(const std::string& course_id) const;

  // For streams.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  absl::Status ToStatus(const grpc::Status& status) const;

 private:
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace cogd
