#include "messages/response_messages.h"

#include "messages/fields.h"

namespace cogd {

absl::StatusOr<ResponseTime> FromProto(std::string_view field,
                                       const google::protobuf::Timestamp& time) {
  if (time.nanos() < 0 || time.nanos() > 999'999'999) {
    return BadField(field,
                    absl::StrCat("has ", time.nanos(), " nanos; they must be from 0 to 999999999"));
  }
  return ToResponseTime(field,
                        absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos()));
}

absl::StatusOr<AsOf> ToAsOf(std::string_view field, bool is_set,
                            const google::protobuf::Timestamp& time) {
  if (!is_set) return AsOf();
  ABSL_ASSIGN_OR_RETURN(const ResponseTime given, FromProto(field, time));
  return given.IfGiven();
}

google::protobuf::Timestamp ToProto(ResponseTime time) {
  return ToTimestamp(absl::FromUnixMicros(time.unix_micros));
}

absl::StatusOr<ResponseEvent> FromProto(const v1::Response& message) {
  ResponseEvent event{.student_id = message.student_id(),
                      .response = {message.exercise_id(), message.score()},
                      .event_id = message.event_id(),
                      .revision = message.revision()};
  if (message.has_max_score()) event.response.max_score = message.max_score();
  if (message.has_occurred_at()) {
    ABSL_ASSIGN_OR_RETURN(event.response.time, FromProto("occurred_at", message.occurred_at()));
  }
  ABSL_RETURN_IF_ERROR(CheckEvent(event));
  if (!message.has_score()) return BadField("score", "is missing");
  return event;
}

v1::Response ToProto(const ResponseEvent& event) {
  const Response& response = event.response;
  v1::Response message;
  message.set_student_id(event.student_id);
  message.set_exercise_id(response.exercise);
  message.set_score(response.score);
  message.set_max_score(response.max_score);
  message.set_event_id(event.event_id);
  message.set_revision(event.revision);
  if (response.time.is_given) *message.mutable_occurred_at() = ToProto(response.time);
  return message;
}

}  // namespace cogd
