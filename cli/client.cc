#include "cli/client.h"

#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <grpcpp/create_channel.h>

#include "cogd/v1/course.grpc.pb.h"
#include "server/validation.h"

namespace cogd {

Client::Client(std::string address) : address_(std::move(address)) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  channel_ = grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
}

absl::StatusOr<ConceptTree> Client::FetchTree(const std::string& course_id) const {
  ABSL_ASSIGN_OR_RETURN(const auto reply, Get(&v1::CourseService::Stub::GetConceptTree, course_id));
  std::vector<Concept> concepts;
  for (const v1::Concept& node : reply.concepts()) {
    concepts.push_back({node.concept_id(), node.parent_id(), node.name()});
  }
  return BuildTree(std::move(concepts), [](int) { return "the server's tree"; });
}

absl::Status Client::ToStatus(const grpc::Status& status) const {
  // An error from cogd itself always has details.
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE && status.error_details().empty()) {
    return absl::UnavailableError(absl::StrCat("no answer from ", address_,
                                               "; is `cogd serve` running there? (",
                                               status.error_message(), ")"));
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace cogd
