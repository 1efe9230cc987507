#include "messages/record_messages.h"

#include <algorithm>
#include <string>
#include <string_view>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "messages/fields.h"

namespace cogd {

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
  return message;
}

void ExerciseChange::ApplyTo(ExerciseRecord& record) const {
  if (fields.text) record.text = values.text;
  if (fields.url) record.url = values.url;
  if (fields.status) record.is_retired = values.is_retired;
  if (fields.choices) record.choices = values.choices;
  if (fields.difficulty) record.expected_score = values.expected_score;
  if (fields.embedding) record.embedding = values.embedding;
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
                 .embedding = changes("embedding", message.has_embedding())}};
  if (message.has_difficulty()) change.values.expected_score = message.difficulty();
  ABSL_RETURN_IF_ERROR(CheckRecord(change.values));
  return change;
}

}  // namespace cogd
