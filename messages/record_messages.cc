#include "messages/record_messages.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "messages/fields.h"

namespace cogd {
namespace {

absl::StatusOr<IrtParameters> ToParameters(const v1::IrtParameters& message) {
  if (message.has_difficulty() != message.steps().empty()) {
    return BadField("difficulty", "or steps must be given, but not both");
  }
  IrtParameters parameters{message.discrimination(),
                           message.guessing(),
                           {message.steps().begin(), message.steps().end()}};
  if (message.has_difficulty()) parameters.steps = {message.difficulty()};
  ABSL_RETURN_IF_ERROR(CheckParameters(parameters));
  return parameters;
}

}  // namespace

v1::IrtParameters ParametersMessage(const IrtParameters& parameters) {
  v1::IrtParameters message;
  message.set_discrimination(parameters.discrimination);
  message.set_guessing(parameters.guessing);
  if (parameters.step_count() == 1) {
    message.set_difficulty(parameters.steps[0]);
  } else {
    message.mutable_steps()->Assign(parameters.steps.begin(), parameters.steps.end());
  }
  return message;
}

v1::Embedding EmbeddingMessage(std::span<const float> embedding) {
  v1::Embedding message;
  message.mutable_values()->Assign(embedding.begin(), embedding.end());
  return message;
}

v1::ExerciseRecord RecordMessage(const ExerciseRecord& record) {
  v1::ExerciseRecord message;
  if (!record.text.empty()) message.set_text(record.text);
  if (!record.url.empty()) message.set_url(record.url);
  message.set_status(record.is_retired ? v1::EXERCISE_STATUS_RETIRED : v1::EXERCISE_STATUS_ACTIVE);
  if (record.choices != 0) message.set_choices(record.choices);
  if (record.expected_score) message.set_difficulty(*record.expected_score);
  if (!record.embedding.empty()) *message.mutable_embedding() = EmbeddingMessage(record.embedding);
  if (record.parameters) *message.mutable_parameters() = ParametersMessage(record.parameters);
  return message;
}

void ExerciseChange::ApplyTo(ExerciseRecord& record) const {
  if (fields.text) record.text = values.text;
  if (fields.url) record.url = values.url;
  if (fields.status) record.is_retired = values.is_retired;
  if (fields.choices) record.choices = values.choices;
  if (fields.difficulty) record.expected_score = values.expected_score;
  if (fields.embedding) record.embedding = values.embedding;
  if (fields.parameters) record.parameters = values.parameters;
}

absl::Status CheckRecordMask(const google::protobuf::FieldMask& mask) {
  if (NamesEveryField(mask)) return absl::OkStatus();
  const google::protobuf::Descriptor& record = *v1::ExerciseRecord::descriptor();
  if (mask.paths_size() > record.field_count()) {
    return BadField("update_mask", "has more paths than a record has fields");
  }
  for (const std::string& path : mask.paths()) {
    if (record.FindFieldByName(path) != nullptr) continue;
    return BadField("update_mask",
                    absl::StrCat("names \"", path, "\", which is not a field of a record"));
  }
  return absl::OkStatus();
}

absl::StatusOr<ExerciseChange> ToChange(const v1::ExerciseRecord& message,
                                        const google::protobuf::FieldMask& mask) {
  if (!v1::ExerciseStatus_IsValid(message.status())) {
    return BadField("status", "is not one that cogd knows");
  }
  const auto changes = [&mask](std::string_view field, bool is_present) {
    if (mask.paths().empty()) return is_present;
    return NamesEveryField(mask) || std::ranges::count(mask.paths(), field) > 0;
  };
  const auto& embedding = message.embedding().values();
  ExerciseChange change{
      .values = {.text = message.text(),
                 .url = message.url(),
                 .is_retired = message.status() == v1::EXERCISE_STATUS_RETIRED,
                 .choices = message.choices(),
                 .embedding = {embedding.begin(), embedding.end()}},
      .fields = {.text = changes("text", message.has_text()),
                 .url = changes("url", message.has_url()),
                 .status = changes("status", message.status() != v1::EXERCISE_STATUS_UNSPECIFIED),
                 .choices = changes("choices", message.has_choices()),
                 .difficulty = changes("difficulty", message.has_difficulty()),
                 .embedding = changes("embedding", message.has_embedding()),
                 .parameters = changes("parameters", message.has_parameters())}};
  if (message.has_difficulty()) change.values.expected_score = message.difficulty();
  if (message.has_parameters()) {
    absl::StatusOr<IrtParameters> parameters = ToParameters(message.parameters());
    ABSL_RETURN_IF_ERROR(At("parameters", parameters.status()));
    change.values.parameters = *std::move(parameters);
  }
  ABSL_RETURN_IF_ERROR(CheckRecord(change.values));
  return change;
}

}  // namespace cogd
