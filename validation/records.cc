#include "validation/records.h"

#include <algorithm>
#include <cmath>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::Status CheckEmbedding(std::span<const float> embedding) {
  if (embedding.size() > kMaxEmbeddingLength) {
    return BadField("embedding", absl::StrCat("has ", embedding.size(), " numbers; the limit is ",
                                              kMaxEmbeddingLength));
  }
  if (std::ranges::all_of(embedding, [](float each) { return std::isfinite(each); })) {
    return absl::OkStatus();
  }
  return BadField("embedding", "has a number that is not finite");
}

}  // namespace

absl::Status CheckParameters(const IrtParameters& parameters) {
  constexpr double kMaxDiscrimination = 20;
  constexpr double kMaxGuessing = 0.9;
  // A discrimination near 0 makes a difficulty large.
  constexpr double kMaxDifficulty = 10'000;
  if (parameters.discrimination <= 0) {
    return BadField(
        "discrimination",
        absl::StrCat(parameters.discrimination,
                     " is not above 0, so a right answer would not count for a student; "
                     "check the exercise's key, or leave its parameters out"));
  }
  ABSL_RETURN_IF_ERROR(
      CheckNumber("discrimination", parameters.discrimination, 0, kMaxDiscrimination));
  ABSL_RETURN_IF_ERROR(CheckNumber("guessing", parameters.guessing, 0, kMaxGuessing));
  ABSL_RETURN_IF_ERROR(CheckCount("steps", parameters.step_count(), kMaxSteps));
  const bool has_steps = parameters.step_count() > 1;
  if (has_steps && parameters.guessing > 0) return BadField("guessing", "must be 0 with steps");
  for (const double step : parameters.steps) {
    ABSL_RETURN_IF_ERROR(
        CheckNumber(has_steps ? "steps" : "difficulty", step, -kMaxDifficulty, kMaxDifficulty));
  }
  return absl::OkStatus();
}

absl::Status CheckRecord(const ExerciseRecord& record) {
  ABSL_RETURN_IF_ERROR(CheckText("text", record.text, kMaxTextBytes));
  ABSL_RETURN_IF_ERROR(CheckText("url", record.url, kMaxUrlBytes));
  if (record.choices != 0) {
    ABSL_RETURN_IF_ERROR(CheckRange("choices", record.choices, 2, kMaxChoices));
  }
  ABSL_RETURN_IF_ERROR(CheckShare("difficulty", record.expected_score.value_or(0)));
  return CheckEmbedding(record.embedding);
}

absl::Status CheckRecord(const ConceptRecord& record) {
  ABSL_RETURN_IF_ERROR(CheckText("description", record.description, kMaxDescriptionBytes));
  return CheckEmbedding(record.embedding);
}

absl::Status EmbeddingLength::Check(std::span<const float> embedding) {
  if (length_ == 0) length_ = embedding.size();
  if (embedding.empty() || embedding.size() == length_) return absl::OkStatus();
  return BadField("embedding",
                  absl::StrCat("has ", embedding.size(), " numbers, but the earlier ones have ",
                               length_, "; make all embeddings of a course with one model"));
}

}  // namespace cogd
