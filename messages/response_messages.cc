#include "messages/response_messages.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include <absl/base/no_destructor.h>

#include "messages/fields.h"
#include "validation/response_details.h"

namespace cogd {
namespace {

using google::protobuf::FieldDescriptor;

// The field of the same name in a message.
template <typename Message>
const FieldDescriptor* DescriptorOf(const ResponseField& field) {
  static const absl::NoDestructor<std::vector<const FieldDescriptor*>> by_tag([] {
    std::vector<const FieldDescriptor*> found;
    const Response any;
    ForEachField(
        [&](const ResponseField& each, const auto&) {
          found.resize(std::max<size_t>(found.size(), each.tag + 1));
          found[each.tag] = Message::descriptor()->FindFieldByName(each.name);
          if (found[each.tag] != nullptr) return;
          throw std::logic_error(
              absl::StrCat(Message::descriptor()->full_name(), " has no field ", each.name));
        },
        any);
    return found;
  }());
  return (*by_tag)[field.tag];
}

template <typename Message>
std::optional<double> ValueInMessage(const Message& message, const ResponseField& field) {
  static const google::protobuf::Reflection* const reflection = Message::GetReflection();
  const FieldDescriptor* descriptor = DescriptorOf<Message>(field);
  if (!reflection->HasField(message, descriptor)) return std::nullopt;
  if (descriptor->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    return reflection->GetInt32(message, descriptor);
  }
  return reflection->GetDouble(message, descriptor);
}

void SetInMessage(v1::Response& message, const ResponseField& field, double value) {
  static const google::protobuf::Reflection* const reflection = v1::Response::GetReflection();
  const FieldDescriptor* descriptor = DescriptorOf<v1::Response>(field);
  if (descriptor->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    reflection->SetInt32(&message, descriptor, static_cast<int32_t>(value));
  } else {
    reflection->SetDouble(&message, descriptor, value);
  }
}

// Reads what a Response and an Answer share. The caller checks the ids and the score.
template <typename Message>
absl::Status ReadAttempt(const Message& message, Response& response) {
  response.exercise = message.exercise_id();
  if (message.has_occurred_at()) {
    ABSL_ASSIGN_OR_RETURN(response.time, FromProto("occurred_at", message.occurred_at()));
  }
  absl::Status status;
  ForEachField(
      [&](const ResponseField& field, auto& member) {
        const std::optional<double> value = ValueInMessage(message, field);
        if (!value) return;
        if (field.is_detail) {
          status.Update(SetDetail(field, member, *value));
        } else {
          SetFieldValue(member, *value);
        }
      },
      response);
  return status;
}

}  // namespace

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
                      .event_id = message.event_id(),
                      .revision = message.revision(),
                      .choice = message.choice()};
  ABSL_RETURN_IF_ERROR(ReadAttempt(message, event.response));
  ABSL_RETURN_IF_ERROR(CheckEvent(event));
  if (!message.has_score()) return BadField("score", "is missing");
  return event;
}

absl::StatusOr<Response> FromProto(const v1::Answer& message) {
  Response response;
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", message.exercise_id()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("event_id", message.event_id()));
  ABSL_RETURN_IF_ERROR(ReadAttempt(message, response));
  ABSL_RETURN_IF_ERROR(CheckScore(response.score, response.max_score));
  if (!message.has_score()) return BadField("score", "is missing");
  return response;
}

std::optional<double> ValueIn(const v1::Response& message, const ResponseField& field) {
  return ValueInMessage(message, field);
}

v1::Response ToProto(const ResponseEvent& event) {
  const Response& response = event.response;
  v1::Response message;
  message.set_student_id(event.student_id);
  message.set_exercise_id(response.exercise);
  ForEachField(
      [&](const ResponseField& field, const auto& member) {
        if (const auto value = FieldValue(member)) SetInMessage(message, field, *value);
      },
      response);
  message.set_event_id(event.event_id);
  message.set_revision(event.revision);
  if (!event.choice.empty()) message.set_choice(event.choice);
  if (response.time.is_given) *message.mutable_occurred_at() = ToProto(response.time);
  return message;
}

}  // namespace cogd
