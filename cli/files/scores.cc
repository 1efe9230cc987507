#include "cli/files/scores.h"

#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "cli/files/cells.h"
#include "cli/tables/table_reader.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

// A spreadsheet may have turned the answer 2 into 2.0.
bool IsSameAnswer(std::string_view given, std::string_view right) {
  if (absl::EqualsIgnoreCase(given, right)) return true;
  const auto number = ParseNumber("answer", right);
  return number.ok() && ParseNumber("answer", given) == number;
}

}  // namespace

absl::StatusOr<AnswerKey> ReadAnswerKey(const CourseFiles& files) {
  AnswerKey key;
  if (files.answer_key.empty()) return key;
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(files.answer_key, {{"exercise_id", "answer"}, {}, files.aliases},
                        files.options));
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("exercise_id", row["exercise_id"]));
    if (row["answer"].empty()) return BadField("answer", "is empty");
    if (key.emplace(row["exercise_id"], row["answer"]).first->second == row["answer"]) {
      return absl::OkStatus();
    }
    return BadCell("exercise_id", row["exercise_id"], "has an earlier row with another answer");
  }));
  return key;
}

ScoreReader::ScoreReader(ScoreWords words, AnswerKey key, double default_max_score, bool is_strict)
    : words_(std::move(words)),
      key_(std::move(key)),
      default_max_score_(default_max_score),
      is_strict_(is_strict) {}

bool ScoreReader::IsNoAnswer(std::string_view cell) const {
  if (!words_.empty()) {
    const auto word = words_.find(absl::AsciiStrToLower(cell));
    if (word != words_.end()) return !word->second;
  }
  return IsMissing(cell) && !(is_strict_ && (cell.empty() || absl::EqualsIgnoreCase(cell, "nan")));
}

absl::StatusOr<std::optional<Score>> ScoreReader::Read(std::string_view cell,
                                                       std::string_view exercise_id,
                                                       std::optional<double> max_score) const {
  const double full = max_score.value_or(default_max_score_);
  if (const auto right = key_.find(exercise_id); right != key_.end() && !cell.empty()) {
    return Score{IsSameAnswer(cell, right->second) ? full : 0, full};
  }
  if (!words_.empty()) {
    const auto word = words_.find(absl::AsciiStrToLower(cell));
    if (word != words_.end()) return Score{word->second.value_or(0) * full, full};
  }
  const absl::StatusOr<std::optional<double>> number = ParseNumber("score", cell);
  if (!number.ok()) return ReadShare(cell, max_score, number.status());
  if (const std::optional<double> points = *number) return Score{*points, full};
  return BadField("score", "is empty; write NA if there is no answer");
}

absl::StatusOr<std::optional<Score>> ScoreReader::ReadShare(std::string_view cell,
                                                            std::optional<double> max_score,
                                                            const absl::Status& as_number) const {
  static const RE2 share(R"((?i)(--?|-?[\d.,]+)[\s\pZ]*(?:%|(?:/|of|out of)[\s\pZ]*([\d.,]+)))");
  std::string_view points_text;
  std::string_view full_text;
  if (!RE2::FullMatch(cell, share, &points_text, &full_text)) return as_number;
  if (points_text.ends_with('-')) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(const auto points, ParseNumber("score", points_text));
  ABSL_ASSIGN_OR_RETURN(const auto full, ParseNumber("score", full_text));
  if (!full) {
    const double whole = max_score.value_or(default_max_score_);
    return Score{points.value_or(0) * whole / 100, whole};
  }
  if (points == 0 && full == 0) return std::nullopt;  // The question is not graded.
  if (max_score && max_score != full) {
    return BadCell("score", cell, absl::StrCat("disagrees with the full score ", *max_score));
  }
  return Score{points.value_or(0), *full};
}

}  // namespace cogd
