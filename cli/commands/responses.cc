#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/management.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/response.grpc.pb.h"
#include "messages/response_messages.h"
#include "validation/checks.h"
#include "validation/response_details.h"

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

// The choice comes last, so that the columns of release 0.2.0 keep their places.
ColumnNames StoredColumns(const ColumnNames& more) {
  ColumnNames columns =
      WithDetailNames({"student_id", "exercise_id", "score", "max_score", "occurred_at", "event_id",
                       "score_revision", "answered_at"});
  columns.insert(columns.end(), more.begin(), more.end());
  columns.emplace_back("choice");
  return columns;
}

void AddResponse(TableWriter& table, const v1::StoredResponse& stored,
                 const std::vector<Cell>& more) {
  const v1::Response& each = stored.response();
  const std::string occurred_at = each.has_occurred_at() ? TimeText(each.occurred_at()) : "";
  const std::string answered_at = TimeText(stored.answer_time());
  std::vector<Cell> row = {
      each.student_id(),       each.exercise_id(), Exact{stored.voided() ? kNoValue : each.score()},
      Exact{each.max_score()}, occurred_at,        each.event_id(),
      each.revision(),         answered_at};
  const Response any;
  ForEachField(
      [&](const ResponseField& field, const auto&) {
        if (field.is_detail) row.emplace_back(Exact{ValueIn(each, field).value_or(kNoValue)});
      },
      any);
  if (!stored.has_response()) std::ranges::fill(row, kNoValue);
  row.insert(row.end(), more.begin(), more.end());
  row.push_back(CellUnlessEmpty(each.choice()));
  table.Add(row);
}

}  // namespace

absl::Status PrintResponses(const ClientOptions& options, const ResponseChoice& choice) {
  if (choice.until && choice.since > choice.until) {
    return absl::InvalidArgumentError("--since is after --until");
  }
  ABSL_ASSIGN_OR_RETURN(auto request, RequestFor<v1::ListResponsesRequest>(options, choice));
  request.set_show_voided(choice.with_voided);
  request.set_order_by_time(choice.is_by_time);
  if (choice.since) SetTime(*choice.since, *request.mutable_start_time());
  if (choice.until) SetTime(*choice.until, *request.mutable_end_time());
  TableWriter table(std::cout, options.format,
                    StoredColumns(options.with_details ? ColumnNames{"response_id", "watermark"}
                                                       : ColumnNames{}));
  const auto add_responses = [&](const v1::ListResponsesResponse& page) {
    for (const v1::StoredResponse& stored : page.responses()) {
      std::vector<Cell> details;
      if (options.with_details) details = {stored.response_id(), page.watermark()};
      AddResponse(table, stored, details);
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Responses::ListResponses, request, add_responses));
  return table.Finish();
}

absl::Status PrintChanges(const ClientOptions& options, int64_t since_watermark) {
  v1::ListResponseChangesRequest request;
  request.set_course_id(options.course_id);
  request.set_since_watermark(since_watermark);
  TableWriter table(std::cout, options.format,
                    StoredColumns({"response_id", "watermark", "change"}));
  int64_t watermark = 0;
  const auto add_changes = [&](const v1::ListResponseChangesResponse& page) {
    for (const v1::ResponseChange& change : page.changes()) {
      AddResponse(table, change.response(),
                  {change.response().response_id(), change.watermark(),
                   EnumText(v1::ResponseChange::Kind_Name(change.kind()), "KIND_")});
    }
    watermark = page.watermark();
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Responses::ListResponseChanges, request, add_changes));
  ABSL_RETURN_IF_ERROR(table.Finish());
  std::cerr << "Next time, use --since-watermark " << watermark << '\n';
  return absl::OkStatus();
}

absl::Status VoidResponses(const ClientOptions& options, const ResponseChoice& choice) {
  if (choice.event_ids.empty() && choice.student_id.empty() && choice.exercise_id.empty()) {
    return absl::InvalidArgumentError("say what to void, with --event, --student or --exercise");
  }
  ABSL_ASSIGN_OR_RETURN(auto request, RequestFor<v1::VoidResponsesRequest>(options, choice));
  ABSL_RETURN_IF_ERROR(CopyIds("--event", choice.event_ids, *request.mutable_event_ids()));
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Responses::VoidResponses, request));
  TableWriter table(std::cout, options.format, {"voided"});
  table.Add({reply.voided_count()});
  return table.Finish();
}

absl::Status RegradeExercise(const ClientOptions& options, const std::string& exercise_id,
                             const std::vector<std::string>& right_choices) {
  ABSL_RETURN_IF_ERROR(CheckId("--exercise", exercise_id));
  v1::RegradeExerciseRequest request;
  request.set_course_id(options.course_id);
  request.set_exercise_id(exercise_id);
  ABSL_RETURN_IF_ERROR(CopyIds("--key", right_choices, *request.mutable_right_choices()));
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Responses::RegradeExercise, request));
  if (reply.regraded_count() > 0) {
    std::cerr << "note: the exercise's parameters, flags and options change at the next training\n";
  }
  TableWriter table(std::cout, options.format, {"regraded"});
  table.Add({reply.regraded_count()});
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
