#include <algorithm>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "cogd/v1/response.pb.h"
#include "messages/response_messages.h"
#include "server/rpc/services/batch_identity.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "storage/responses/corrections.h"
#include "storage/responses/erasure.h"
#include "storage/responses/response_lists.h"

namespace cogd {
namespace {

using Result = v1::ResponseResult;

void Describe(EventOutcome outcome, Result& result) {
  switch (outcome) {
    case EventOutcome::kAccepted:
      result.set_outcome(Result::OUTCOME_ACCEPTED);
      break;
    case EventOutcome::kDuplicateOfErased:
      result.set_outcome(Result::OUTCOME_DUPLICATE);
      result.set_reason("the response was erased with its student, and is not stored again");
      break;
    case EventOutcome::kDuplicateOfVoided:
      result.set_reason("the response is voided; only a higher revision brings it back");
      [[fallthrough]];
    case EventOutcome::kDuplicate:
      result.set_outcome(Result::OUTCOME_DUPLICATE);
      break;
    case EventOutcome::kConflicting:
      result.set_outcome(Result::OUTCOME_CONFLICTING);
      result.set_reason("event_id belongs to a different response, which is kept");
      break;
  }
}

void Count(const google::protobuf::RepeatedPtrField<Result>& results, Metrics& metrics) {
  for (const auto& [outcome, name] : {std::pair(Result::OUTCOME_ACCEPTED, "accepted"),
                                      std::pair(Result::OUTCOME_DUPLICATE, "duplicate"),
                                      std::pair(Result::OUTCOME_CONFLICTING, "conflicting"),
                                      std::pair(Result::OUTCOME_REJECTED, "rejected")}) {
    const auto count = std::ranges::count(results, outcome, &Result::outcome);
    if (count > 0) metrics.CountResponses(name, count);
  }
}

// Serves both methods, whose messages have the same rows and results.
template <typename Request, typename Reply>
absl::Status Record(Call& call, const Request& request, Reply& reply, int import_id = 0) {
  ABSL_ASSIGN_OR_RETURN(BatchIdentity identity, BatchIdentity::Of(request));
  std::vector<ResponseEvent> valid;
  std::vector<Result*> results_of_valid;
  valid.reserve(request.responses_size());
  for (int position = 0; position < request.responses_size(); ++position) {
    Result* result = reply.add_results();
    absl::StatusOr<ResponseEvent> response = FromProto(request.responses(position));
    if (!response.ok()) {
      result->set_outcome(Result::OUTCOME_REJECTED);
      result->set_reason(response.status().message());
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const bool is_attempt, identity.Identify(position, *response));
    if (!is_attempt) {
      result->set_outcome(Result::OUTCOME_DUPLICATE);
      result->set_reason("the row repeats an earlier one, with its order_id or another concept");
      continue;
    }
    if (import_id != 0) response->import_id = import_id;
    response->is_live = std::is_same_v<Request, v1::RecordResponsesRequest> && import_id == 0;
    valid.push_back(*std::move(response));
    results_of_valid.push_back(result);
  }
  if (request.has_log()) {
    ABSL_ASSIGN_OR_RETURN(*reply.mutable_continuation(), identity.Continuation());
  }
  ABSL_ASSIGN_OR_RETURN(
      const storage::Receipt receipt,
      call.backend().recorder.Record(call.database(), request.course_id(), valid));
  for (size_t i = 0; i < valid.size(); ++i) Describe(receipt.outcomes[i], *results_of_valid[i]);
  reply.set_watermark(receipt.watermark);
  Count(reply.results(), *call.backend().metrics);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::RecordResponsesRequest& request,
                    v1::RecordResponsesResponse& reply) {
  return Record(call, request, reply);
}

absl::Status Handle(Call& call, const v1::ImportResponsesRequest& request,
                    v1::ImportResponsesResponse& reply) {
  if (!std::in_range<int>(request.import_id())) return BadField("import_id", "is too large");
  return Record(call, request, reply, static_cast<int>(request.import_id()));
}

template <typename Request>
absl::StatusOr<storage::ResponseFilter> FilterOf(const Request& request) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("student_id", request.student_id()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("exercise_id", request.exercise_id()));
  return storage::ResponseFilter{request.student_id(), request.exercise_id()};
}

void Describe(const storage::ListedResponse& listed, v1::StoredResponse& message) {
  const ResponseEvent& event = listed.stored.event;
  const bool is_voided = listed.stored.is_voided;
  *message.mutable_response() = cogd::ToProto(event);
  if (is_voided) message.mutable_response()->clear_score();
  *message.mutable_answer_time() = cogd::ToProto(event.response.time);
  message.set_voided(is_voided);
  message.set_response_id(listed.id);
}

absl::Status Handle(Call& call, const v1::ListResponsesRequest& request,
                    v1::ListResponsesResponse& reply) {
  storage::ResponseQuery query{.with_voided = request.show_voided(),
                               .is_by_time = request.order_by_time(),
                               .student_ids = call.scope().student_ids};
  ABSL_ASSIGN_OR_RETURN(query.filter, FilterOf(request));
  ABSL_ASSIGN_OR_RETURN(query.start,
                        ToAsOf("start_time", request.has_start_time(), request.start_time()));
  ABSL_ASSIGN_OR_RETURN(query.end, ToAsOf("end_time", request.has_end_time(), request.end_time()));
  if (query.end && query.start > query.end) return BadField("start_time", "is after end_time");
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(
      storage::ResponseList list,
      storage::ListResponses(call.database(), request.course_id(), query,
                             {page.after().number, page.after().id}, page.fetch_limit()));
  reply.set_next_page_token(page.Cut(list.responses, [](const storage::ListedResponse& last) {
    return Cursor{last.place.number, last.place.id};
  }));
  for (const storage::ListedResponse& each : list.responses) Describe(each, *reply.add_responses());
  reply.set_watermark(list.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListResponseChangesRequest& request,
                    v1::ListResponseChangesResponse& reply) {
  const int64_t since = request.since_watermark();
  if (since < 0) return BadField("since_watermark", "is negative");
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(
      storage::ChangeList list,
      storage::ListChanges(call.database(), request.course_id(), since,
                           {page.after().number, page.after().id}, page.fetch_limit()));
  const bool has_more = std::ssize(list.changes) == page.fetch_limit();
  reply.set_watermark(has_more ? std::max(list.changes.back().watermark() - 1, since)
                               : list.watermark);
  reply.set_next_page_token(page.Cut(list.changes, [](const storage::ResponseChange& last) {
    return Cursor{last.watermark(), last.response.id};
  }));
  for (const storage::ResponseChange& change : list.changes) {
    v1::ResponseChange& message = *reply.add_changes();
    message.set_kind(ToProtoEnum<v1::ResponseChange::Kind>(change.kind));
    message.set_watermark(change.watermark());
    if (change.kind == storage::ResponseChange::Kind::kErased) {
      message.mutable_response()->set_response_id(change.response.id);
    } else {
      Describe(change.response, *message.mutable_response());
    }
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::VoidResponsesRequest& request,
                    v1::VoidResponsesResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::ResponseFilter filter, FilterOf(request));
  ABSL_RETURN_IF_ERROR(CheckIds("event_ids", request.event_ids()));
  if (request.event_ids().empty() && filter.student_id.empty() && filter.exercise_id.empty()) {
    return BadField("event_ids", "is empty, as are student_id and exercise_id; say what to void");
  }
  ABSL_ASSIGN_OR_RETURN(
      const storage::Correction voiding,
      storage::VoidResponses(call.database(), request.course_id(), filter,
                             {request.event_ids().begin(), request.event_ids().end()}));
  reply.set_voided_count(voiding.response_count);
  reply.set_watermark(voiding.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::RegradeExerciseRequest& request,
                    v1::RegradeExerciseResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", request.exercise_id()));
  const auto& right = request.right_choices();
  if (right.empty()) return BadField("right_choices", "is empty; say which option is right");
  ABSL_RETURN_IF_ERROR(CheckIds("right_choices", right));
  ABSL_ASSIGN_OR_RETURN(
      const storage::Correction regrading,
      storage::RegradeByChoice(call.database(), request.course_id(), request.exercise_id(),
                               {right.begin(), right.end()}));
  reply.set_regraded_count(regrading.response_count);
  reply.set_watermark(regrading.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::EraseStudentRequest& request,
                    v1::EraseStudentResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  ABSL_ASSIGN_OR_RETURN(
      const storage::Erasure erasure,
      storage::EraseStudent(call.database(), request.course_id(), request.student_id()));
  call.backend().live.Forget(request.course_id());
  reply.set_response_count(erasure.response_count);
  reply.set_snapshot_count(erasure.snapshot_count);
  reply.set_watermark(erasure.watermark);
  return absl::OkStatus();
}

}  // namespace

absl::Status RecordResponses(Call& call, const v1::RecordResponsesRequest& request, int import_id,
                             v1::RecordResponsesResponse& reply) {
  return Record(call, request, reply, import_id);
}

std::vector<Method> ResponseMethods() {
  return {MethodFor<v1::RecordResponsesRequest>(Handle),
          MethodFor<v1::ImportResponsesRequest>(Handle),
          MethodFor<v1::ListResponsesRequest>(Handle),
          MethodFor<v1::ListResponseChangesRequest>(Handle),
          MethodFor<v1::VoidResponsesRequest>(Handle),
          MethodFor<v1::RegradeExerciseRequest>(Handle),
          MethodFor<v1::EraseStudentRequest>(Handle)};
}

}  // namespace cogd
