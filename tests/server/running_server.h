#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/grpcpp.h>

#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "cogd/v1/training.grpc.pb.h"
#include "server/rpc/server.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_database.h"

namespace cogd {

using Courses = v1::CourseService::Stub;
using Responses = v1::ResponseService::Stub;
using Exercises = v1::ExerciseService::Stub;
using Diagnoses = v1::DiagnosisService::Stub;
using Training = v1::TrainingService::Stub;

template <typename Stub, typename Request, typename Reply>
using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Reply*);

// `text` is in Protobuf's text format. The request is for the course "maths" unless it names one.
template <typename Request>
Request Parse(const std::string& text) {
  Request request;
  if constexpr (requires { request.course_id(); }) request.set_course_id("maths");
  if (!google::protobuf::TextFormat::MergeFromString(text, &request)) {
    throw std::invalid_argument("not a request: " + text);
  }
  return request;
}

inline std::string Repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

// A server without a worker, on a database of its own that has the empty course "maths".
class RunningServer : public ::testing::Test {
 protected:
  RunningServer() { Call(&Courses::CreateCourse); }

  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Try(Method<Stub, Request, Reply> method, const std::string& text = "") {
    grpc::ClientContext context;
    Reply reply;
    last_status = (Stub(channel).*method)(&context, Parse<Request>(text), &reply);
    if (last_status.ok()) return reply;
    return absl::Status(static_cast<absl::StatusCode>(last_status.error_code()),
                        last_status.error_message());
  }

  template <typename Stub, typename Request, typename Reply>
  Reply Call(Method<Stub, Request, Reply> method, const std::string& text = "") {
    return Must(Try(method, text));
  }

  template <typename Stub, typename Request, typename Reply>
  absl::Status StatusOf(Method<Stub, Request, Reply> method, const std::string& text = "") {
    return Try(method, text).status();
  }

  // Calls `take` on each page of a list, read two items at a time.
  template <typename ListMethod, typename Take>
  void ForEachPage(ListMethod method, const std::string& text, const Take& take) {
    std::string token;
    do {
      const auto page = Call(method, absl::StrCat(text, " page_size: 2 page_token: '", token, "'"));
      take(page);
      token = page.next_page_token();
    } while (!token.empty());
  }

  void Answer(const std::string& student_id, const std::string& exercise_id, double score) {
    Call(&Responses::RecordResponses,
         absl::StrCat("responses { student_id: '", student_id, "' exercise_id: '", exercise_id,
                      "' score: ", score, " }"));
  }

  // Later calls go to a new server on the same database.
  void ReplaceServer() {
    server = Must(Server::Start("127.0.0.1:0", url, metrics));
    channel = Connect();
  }

  std::shared_ptr<grpc::Channel> Connect() const {
    return grpc::CreateChannel(absl::StrCat("127.0.0.1:", server->port()),
                               grpc::InsecureChannelCredentials());
  }

  std::string url = MigratedDatabase();
  Metrics metrics;
  std::unique_ptr<Server> server = Must(Server::Start("127.0.0.1:0", url, metrics));
  std::shared_ptr<grpc::Channel> channel = Connect();
  grpc::Status last_status;
};

}  // namespace cogd
