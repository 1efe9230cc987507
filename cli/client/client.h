#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <google/protobuf/util/time_util.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "cli/client/server_access.h"
#include "model/course/concept_tree.h"

namespace cogd {

template <typename Stub, typename Request, typename Reply>
using UnaryMethod = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Reply*);

inline std::string TimeText(const google::protobuf::Timestamp& time) {
  return google::protobuf::util::TimeUtil::ToString(time);
}

inline void SetTime(int64_t unix_micros, google::protobuf::Timestamp& time) {
  time = google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(unix_micros);
}

// Returns "waiting" for STATE_WAITING, for example.
inline std::string EnumText(std::string_view name, std::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(name, prefix));
}

// Checks the values of a repeated flag, and copies them to a request.
absl::Status CopyIds(std::string_view flag, const std::vector<std::string>& ids,
                     google::protobuf::RepeatedPtrField<std::string>& field);

// The command line's connection to a server.
class Client {
 public:
  explicit Client(const ServerAccess& server);
  // For a server that calls itself on behalf of a caller, who sent this header.
  Client(std::shared_ptr<grpc::Channel> channel, std::string authorization);

  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Call(UnaryMethod<Stub, Request, Reply> method,
                             const Request& request) const {
    Reply reply;
    const grpc::Status status =
        (Stub(channel_).*method)(ContextFor(request).get(), request, &reply);
    if (!status.ok()) return ToStatus(status);
    NoteIfFromPriors(reply);
    if constexpr (requires { reply.catching_up(); }) {
      if (reply.catching_up()) NoteCatchingUp();
    }
    return reply;
  }

  // Makes a call whose request has nothing but the course's id.
  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Get(UnaryMethod<Stub, Request, Reply> method,
                            const std::string& course_id) const {
    Request request;
    request.set_course_id(course_id);
    return Call(method, request);
  }

  template <typename Stub, typename Request, typename Reply, typename TakePage>
  absl::Status ForEachPage(UnaryMethod<Stub, Request, Reply> method, const std::string& course_id,
                           const TakePage& take_page) const {
    Request request;
    request.set_course_id(course_id);
    return ForEachPageOf(method, request, take_page);
  }

  template <typename Stub, typename Request, typename Reply, typename TakePage>
  absl::Status ForEachPageOf(UnaryMethod<Stub, Request, Reply> method, Request request,
                             const TakePage& take_page) const {
    request.set_page_size(INT32_MAX);  // The server reduces this to its limit.
    do {
      ABSL_ASSIGN_OR_RETURN(const Reply page, Call(method, request));
      take_page(page);
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  absl::StatusOr<ConceptTree> FetchTree(const std::string& course_id) const;

  // Prints a note if the course's attempt policy leaves out many of its responses.
  absl::Status NoteLeftOut(const std::string& course_id) const;

  // These three are for streaming calls, which last for as long as the server answers pings.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  std::unique_ptr<grpc::ClientContext> NewContext() const;
  absl::Status ToStatus(const grpc::Status& status) const;

 private:
  static void NoteIfFromPriors(const google::protobuf::Message& reply);
  // Prints its note only once.
  static void NoteCatchingUp();
  std::unique_ptr<grpc::ClientContext> ContextFor(const google::protobuf::Message& request) const;

  std::string address_;
  std::string authorization_;
  absl::Duration timeout_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace cogd
