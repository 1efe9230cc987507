#include <iostream>
#include <string>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/management.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/response.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Responses = v1::ResponseService::Stub;

template <typename Request>
absl::StatusOr<Request> RequestFor(const ClientOptions& options, const ResponseChoice& choice) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--student", choice.student_id));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--exercise", choice.exercise_id));
  Request request;
  request.set_course_id(options.course_id);
  request.set_student_id(choice.student_id);
  request.set_exercise_id(choice.exercise_id);
  return request;
}

}  // namespace

absl::Status PrintResponses(const ClientOptions& options, const ResponseChoice& choice) {
  ABSL_ASSIGN_OR_RETURN(auto request, RequestFor<v1::ListResponsesRequest>(options, choice));
  request.set_show_voided(choice.with_voided);
  TableWriter table(std::cout, options.format,
                    {"student_id", "exercise_id", "score", "max_score", "occurred_at", "event_id",
                     "score_revision", "answered_at"});
  const auto add_responses = [&](const v1::ListResponsesResponse& page) {
    for (const v1::StoredResponse& stored : page.responses()) {
      const v1::Response& each = stored.response();
      table.Add({each.student_id(), each.exercise_id(),
                 Exact{stored.voided() ? kNoValue : each.score()}, Exact{each.max_score()},
                 each.has_occurred_at() ? TimeText(each.occurred_at()) : "", each.event_id(),
                 each.revision(), TimeText(stored.answer_time())});
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Responses::ListResponses, request, add_responses));
  return table.Finish();
}

absl::Status VoidResponses(const ClientOptions& options, const ResponseChoice& choice) {
  if (choice.event_ids.empty() && choice.student_id.empty() && choice.exercise_id.empty()) {
    return absl::InvalidArgumentError("say what to void, with --event, --student or --exercise");
  }
  ABSL_ASSIGN_OR_RETURN(auto request, RequestFor<v1::VoidResponsesRequest>(options, choice));
  for (const std::string& id : choice.event_ids) {
    ABSL_RETURN_IF_ERROR(CheckId("--event", id));
    request.add_event_ids(id);
  }
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Responses::VoidResponses, request));
  TableWriter table(std::cout, options.format, {"voided"});
  table.Add({reply.voided_count()});
  return table.Finish();
}

absl::Status EraseStudent(const ClientOptions& options, const std::string& student_id) {
  ABSL_RETURN_IF_ERROR(CheckId("--student", student_id));
  v1::EraseStudentRequest request;
  request.set_course_id(options.course_id);
  request.set_student_id(student_id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Responses::EraseStudent, request));
  TableWriter table(std::cout, options.format, {"responses", "snapshots"});
  table.Add({reply.response_count(), reply.snapshot_count()});
  return table.Finish();
}

}  // namespace cogd
