#include "cli/client/client.h"

#include <iostream>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <grpcpp/create_channel.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/course.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {

absl::Status CopyIds(std::string_view flag, const std::vector<std::string>& ids,
                     google::protobuf::RepeatedPtrField<std::string>& field) {
  for (const std::string& id : ids) ABSL_RETURN_IF_ERROR(CheckId(flag, id));
  field.Assign(ids.begin(), ids.end());
  return absl::OkStatus();
}

Client::Client(const ServerAccess& server) : address_(server.address), token_(server.token) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  const bool uses_tls = server.uses_tls || !server.authority.empty() || !server.certificate.empty();
  channel_ = grpc::CreateCustomChannel(
      address_,
      uses_tls ? grpc::SslCredentials({server.authority, server.key, server.certificate})
               : grpc::InsecureChannelCredentials(),
      arguments);
}

std::unique_ptr<grpc::ClientContext> Client::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

absl::Status Client::NoteLeftOut(const std::string& course_id) const {
  ABSL_ASSIGN_OR_RETURN(const auto reply, Get(&v1::CourseService::Stub::GetCourse, course_id));
  if (!reply.left_out_notice().empty()) {
    std::cerr << "note: course \"" << Printable(course_id)
              << "\": " << Printable(reply.left_out_notice()) << '\n';
  }
  return absl::OkStatus();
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
    return absl::UnavailableError(
        absl::StrCat("no answer from ", address_,
                     "; is `cogd serve` running there, and do the --tls flags fit it? (",
                     status.error_message(), ")"));
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace cogd
