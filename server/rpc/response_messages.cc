#include "server/rpc/response_messages.h"

#include "server/rpc/handlers.h"

namespace cogd {

absl::StatusOr<storage::Response> FromProto(const v1::Response& message) {
  storage::Response response{.student_id = message.student_id(),
                             .exercise_id = message.exercise_id(),
                             .score = message.score(),
                             .event_id = message.event_id(),
                             .revision = message.revision()};
  if (message.has_max_score()) response.max_score = message.max_score();
  if (message.has_occurred_at()) {
    response.occurred_at = absl::FromUnixSeconds(message.occurred_at().seconds()) +
                           absl::Nanoseconds(message.occurred_at().nanos());
  }
  ABSL_RETURN_IF_ERROR(CheckResponse(response));
  if (!message.has_score()) return BadField("score", "is missing");
  return response;
}

v1::Response ToProto(const storage::Response& response) {
  v1::Response message;
  message.set_student_id(response.student_id);
  message.set_exercise_id(response.exercise_id);
  message.set_score(response.score);
  message.set_max_score(response.max_score);
  message.set_event_id(response.event_id);
  message.set_revision(response.revision);
  if (response.occurred_at) *message.mutable_occurred_at() = ToTimestamp(*response.occurred_at);
  return message;
}

}  // namespace cogd
