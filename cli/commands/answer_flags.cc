#include "cli/commands/answer_flags.h"

#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>

#include "cli/client/client.h"
#include "cli/files/cells.h"
#include "cli/files/time_parser.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// Splits at the last separator, since an id may contain any character. Without a separator, the
// second part is empty.
std::pair<std::string_view, std::string_view> SplitLast(std::string_view text, char separator) {
  const size_t place = text.rfind(separator);
  if (place == std::string_view::npos) return {text, ""};
  return {text.substr(0, place), text.substr(place + 1)};
}

absl::Status ParseAnswer(std::string_view text, v1::Answer& answer) {
  const auto [id, outcome] = SplitLast(text, '=');
  const auto [value, time] = SplitLast(outcome, '@');
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", id));
  const auto [points, full] = SplitLast(value, '/');
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> score, ParseNumber("score", points));
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> max_score, ParseNumber("max_score", full));
  if (!score || !CheckScore(*score, max_score.value_or(1)).ok()) {
    return absl::InvalidArgumentError(
        "write EXERCISE=SCORE, with a score from 0 to 1, or with points as in 2/3");
  }
  answer.set_exercise_id(id);
  answer.set_score(*score);
  if (max_score) answer.set_max_score(*max_score);
  if (value != outcome) {
    ABSL_ASSIGN_OR_RETURN(const int64_t unix_micros, ParseTimeArgument(time));
    SetTime(unix_micros, *answer.mutable_occurred_at());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ParseAnswers(const std::vector<std::string>& texts,
                          google::protobuf::RepeatedPtrField<v1::Answer>& answers) {
  for (const std::string& text : texts) {
    ABSL_RETURN_IF_ERROR(At("--answer " + text, ParseAnswer(text, *answers.Add())));
  }
  return absl::OkStatus();
}

absl::Status ParseQuota(std::string_view text, v1::Quota& quota) {
  const auto [id, range] = SplitLast(text, '=');
  ABSL_RETURN_IF_ERROR(CheckId("concept_id", id));
  const auto [least, most] = SplitLast(range, ':');
  int min = 0;
  int max = 0;
  if (least == range || (!least.empty() && !absl::SimpleAtoi(least, &min)) ||
      (!most.empty() && !absl::SimpleAtoi(most, &max))) {
    return absl::InvalidArgumentError("write CONCEPT=MIN:MAX, of which either may be left out");
  }
  quota.set_concept_id(id);
  quota.set_min_count(min);
  if (!most.empty()) quota.set_max_count(max);
  return absl::OkStatus();
}

absl::Status ParseLevel(std::string_view text, v1::Level& level) {
  const auto [name, cut_text] = SplitLast(text, '=');
  ABSL_RETURN_IF_ERROR(CheckId("name", name));
  level.set_name(name);
  ABSL_ASSIGN_OR_RETURN(const std::optional<double> cut, ParseNumber("cut score", cut_text));
  if (cut) level.set_cut_score(*cut);
  return absl::OkStatus();
}

}  // namespace cogd
