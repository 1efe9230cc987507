#pragma once

#include <span>

#include <absl/status/statusor.h>
#include <google/protobuf/field_mask.pb.h>

#include "cogd/v1/record.pb.h"
#include "model/course/catalogue.h"
#include "validation/records.h"

// Converts the records of exercises to and from their messages.
namespace cogd {

v1::Embedding EmbeddingMessage(std::span<const float> embedding);
v1::IrtParameters ParametersMessage(const IrtParameters& parameters);
// The message has the status, and those other fields that have a value.
v1::ExerciseRecord RecordMessage(const ExerciseRecord& record);

// A checked change to one exercise's record.
struct ExerciseChange {
  ExerciseRecord values;
  ExerciseFields fields;

  void ApplyTo(ExerciseRecord& record) const;
};

absl::Status CheckRecordMask(const google::protobuf::FieldMask& mask);
// Changes the fields that `mask` names or, if it is empty, those that `message` has.
absl::StatusOr<ExerciseChange> ToChange(const v1::ExerciseRecord& message,
                                        const google::protobuf::FieldMask& mask);

}  // namespace cogd
