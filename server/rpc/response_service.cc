#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "cogd/v1/response.grpc.pb.h"
#include "server/rpc/handlers.h"
#include "storage/responses.h"

namespace cogd {
namespace {

using Result = v1::ResponseResult;

absl::StatusOr<storage::Response> FromProto(const v1::Response& message) {
  storage::Response response{.student_id = message.student_id(),
                             .exercise_id = message.exercise_id(),
                             .score = message.score(),
                             .event_id = message.event_id()};
  if (message.has_max_score()) response.max_score = message.max_score();
  if (message.has_occurred_at()) {
    response.occurred_at = absl::FromUnixSeconds(message.occurred_at().seconds()) +
                           absl::Nanoseconds(message.occurred_at().nanos());
  }
  ABSL_RETURN_IF_ERROR(CheckResponse(response));
  if (!message.has_score()) return BadField("score", "is missing");
  return response;
}

void Describe(storage::Outcome outcome, Result& result) {
  switch (outcome) {
    case storage::Outcome::kAccepted:
      result.set_outcome(Result::OUTCOME_ACCEPTED);
      break;
    case storage::Outcome::kDuplicate:
      result.set_outcome(Result::OUTCOME_DUPLICATE);
      break;
    case storage::Outcome::kConflicting:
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

// Serves both methods, whose messages have the same fields.
template <typename Request, typename Reply>
absl::Status Handle(const Backend& backend, const Request& request, Reply& reply) {
  ABSL_RETURN_IF_ERROR(CheckId("course_id", request.course_id()));
  ABSL_RETURN_IF_ERROR(CheckCount("responses", request.responses_size(), kMaxBatchRows));
  std::vector<storage::Response> valid;
  std::vector<Result*> results_of_valid;
  for (const v1::Response& message : request.responses()) {
    Result* result = reply.add_results();
    if (absl::StatusOr<storage::Response> response = FromProto(message); response.ok()) {
      valid.push_back(*std::move(response));
      results_of_valid.push_back(result);
    } else {
      result->set_outcome(Result::OUTCOME_REJECTED);
      result->set_reason(response.status().message());
    }
  }
  ABSL_ASSIGN_OR_RETURN(const storage::Receipt receipt,
                        storage::RecordResponses(*backend.database, request.course_id(), valid));
  for (size_t i = 0; i < valid.size(); ++i) Describe(receipt.outcomes[i], *results_of_valid[i]);
  reply.set_watermark(receipt.watermark);
  Count(reply.results(), *backend.metrics);
  return absl::OkStatus();
}

class ResponseService final : public v1::ResponseService::Service {
 public:
  explicit ResponseService(Backend backend) : backend_(backend) {}

  COGD_UNARY_METHOD(RecordResponses)

  grpc::Status ImportResponses(
      grpc::ServerContext* /*context*/,
      grpc::ServerReaderWriter<v1::ImportResponsesResponse, v1::ImportResponsesRequest>* stream)
      override {
    for (v1::ImportResponsesRequest batch; stream->Read(&batch);) {
      v1::ImportResponsesResponse reply;
      if (const absl::Status status = Handle(backend_, batch, reply); !status.ok()) {
        return ToGrpcStatus(status);
      }
      if (!stream->Write(reply)) return grpc::Status::CANCELLED;
    }
    return grpc::Status::OK;
  }

 private:
  Backend backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeResponseService(Backend backend) {
  return std::make_unique<ResponseService>(backend);
}

}  // namespace cogd
