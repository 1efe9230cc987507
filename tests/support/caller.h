#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/grpcpp.h>

#include "cogd/v1/course.grpc.pb.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "cogd/v1/group.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "cogd/v1/training.grpc.pb.h"
#include "tests/support/status_matchers.h"

namespace cogd {

using Courses = v1::CourseService::Stub;
using Responses = v1::ResponseService::Stub;
using Exercises = v1::ExerciseService::Stub;
using Diagnoses = v1::DiagnosisService::Stub;
using Groups = v1::GroupService::Stub;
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

inline std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

inline absl::Status ToStatus(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// Makes unary calls from requests in text.
struct Caller {
  template <typename Stub, typename Request, typename Reply>
  absl::StatusOr<Reply> Try(Method<Stub, Request, Reply> method, const std::string& text = "") {
    grpc::ClientContext context;
    Prepare(context);
    Reply reply;
    last_status = (Stub(channel).*method)(&context, Parse<Request>(text), &reply);
    if (last_status.ok()) return reply;
    return ToStatus(last_status);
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
    std::string next;
    do {
      const auto page = Call(method, absl::StrCat(text, " page_size: 2 page_token: '", next, "'"));
      take(page);
      next = page.next_page_token();
    } while (!next.empty());
  }

  void Answer(const std::string& student_id, const std::string& exercise_id, double score) {
    Call(&Responses::RecordResponses,
         absl::StrCat("responses { student_id: '", student_id, "' exercise_id: '", exercise_id,
                      "' score: ", score, " }"));
  }

  // Gives the trainer enough text to read that a test can find its process.
  void ProlongTraining() {
    std::string updates;
    for (int exercise = 0; exercise < 3000; ++exercise) {
      absl::StrAppend(&updates, "updates { exercise_id: 'long-", exercise, "' record { text: '");
      for (int word = 0; word < 40; ++word)
        absl::StrAppend(&updates, "word ", exercise * word, " ");
      absl::StrAppend(&updates, "' } }");
    }
    Call(&Exercises::UpdateExercises, updates);
  }

  void Prepare(grpc::ClientContext& context) const {
    if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
    context.set_deadline(std::chrono::system_clock::now() + timeout);
  }

  std::shared_ptr<grpc::Channel> channel;
  std::string token;
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
  grpc::Status last_status;
};

}  // namespace cogd
