#include "cli/client/client.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>

#include "cli/output/table_writer.h"
#include "cogd/v1/course.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// Their work grows with the course and is all or nothing, so a deadline would stop it every time.
constexpr std::array<std::string_view, 6> kLongRequests = {
    "ActivateModelRequest", "DeleteCourseRequest", "EraseStudentRequest",
    "FinishImportRequest",  "UndoImportRequest",   "VoidResponsesRequest"};

// A connection that has gone silent is given up after three intervals.
void KeepAlive(absl::Duration timeout, grpc::ChannelArguments& arguments) {
  const auto interval_ms = static_cast<int>(
      absl::ToInt64Milliseconds(std::clamp(timeout / 6, absl::Seconds(1), absl::Seconds(10))));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, interval_ms);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * interval_ms);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 2 * interval_ms);
  // By default gRPC stops pinging in a call that sends nothing.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

}  // namespace

absl::Status CopyIds(std::string_view flag, const std::vector<std::string>& ids,
                     google::protobuf::RepeatedPtrField<std::string>& field) {
  for (const std::string& id : ids) ABSL_RETURN_IF_ERROR(CheckId(flag, id));
  field.Assign(ids.begin(), ids.end());
  return absl::OkStatus();
}

Client::Client(const ServerAccess& server)
    : address_(server.address),
      authorization_(server.token.empty() ? "" : "Bearer " + server.token),
      timeout_(server.timeout) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  KeepAlive(timeout_, arguments);
  const bool uses_tls = server.uses_tls || !server.authority.empty() || !server.certificate.empty();
  channel_ = grpc::CreateCustomChannel(
      address_,
      uses_tls ? grpc::SslCredentials({server.authority, server.key, server.certificate})
               : grpc::InsecureChannelCredentials(),
      arguments);
}

Client::Client(std::shared_ptr<grpc::Channel> channel, std::string authorization)
    : address_("this server"),
      authorization_(std::move(authorization)),
      timeout_(ServerAccess().timeout),
      channel_(std::move(channel)) {}

std::unique_ptr<grpc::ClientContext> Client::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  // gRPC ends the process at a header that it cannot send.
  if (!authorization_.empty() && std::ranges::all_of(authorization_, absl::ascii_isprint)) {
    context->AddMetadata("authorization", authorization_);
  }
  return context;
}

std::unique_ptr<grpc::ClientContext> Client::ContextFor(
    const google::protobuf::Message& request) const {
  std::unique_ptr<grpc::ClientContext> context = NewContext();
  if (std::ranges::count(kLongRequests, request.GetDescriptor()->name()) == 0) {
    context->set_deadline(absl::ToChronoTime(absl::Now() + timeout_));
  }
  return context;
}

void Client::NoteIfFromPriors(const google::protobuf::Message& reply) {
  static bool has_noted = false;
  const std::string_view file = reply.GetDescriptor()->file()->name();
  if (!file.ends_with("/diagnosis.proto") && !file.ends_with("/group.proto")) return;
  const auto* version = reply.GetDescriptor()->FindFieldByName("model_version");
  if (version == nullptr || reply.GetReflection()->GetInt64(reply, version) != 0) return;
  // An overall score rests on a bank, which needs no training.
  const auto* score = reply.GetDescriptor()->FindFieldByName("score");
  if (score != nullptr && reply.GetReflection()->HasField(reply, score)) return;
  if (std::exchange(has_noted, true)) return;
  std::cerr << "note: the course has no trained model yet, so these results rest on priors; "
               "`cogd jobs list` shows its trainings\n";
}

void Client::NoteCatchingUp() {
  static std::atomic_flag is_noted;
  if (is_noted.test_and_set()) return;
  std::cerr
      << "note: the server is still catching up with recent changes, so these figures may yet "
         "change\n";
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
  if (status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED) {
    return absl::DeadlineExceededError(absl::StrCat("no reply from ", address_, " within ",
                                                    absl::FormatDuration(timeout_),
                                                    "; to wait longer, give --timeout"));
  }
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace cogd
