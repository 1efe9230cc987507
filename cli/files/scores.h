#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "cli/files/course_files.h"

namespace cogd {

struct Score {
  double points;
  double max_score;
};

// The right answer of each exercise.
using AnswerKey = std::map<std::string, std::string, std::less<>>;

absl::StatusOr<AnswerKey> ReadAnswerKey(const CourseFiles& files);

// Reads the cells that have scores, or answers to be scored.
class ScoreReader {
 public:
  // In a strict file, a blank or NaN is a fault. Otherwise it is no answer, as NA always is.
  ScoreReader(ScoreWords words, AnswerKey key, double default_max_score, bool is_strict);

  // Takes a number, "3 / 5", a percentage, a word, or an answer if the key has the exercise.
  // `max_score` is what the file gives elsewhere. The result is empty if the cell is not graded.
  absl::StatusOr<std::optional<Score>> Read(std::string_view cell, std::string_view exercise_id,
                                            std::optional<double> max_score) const;

  bool HasKey(std::string_view exercise_id) const { return key_.contains(exercise_id); }

  // Such a cell is not for Read().
  bool IsNoAnswer(std::string_view cell) const;

 private:
  absl::StatusOr<std::optional<Score>> ReadShare(std::string_view cell,
                                                 std::optional<double> max_score,
                                                 const absl::Status& as_number) const;

  ScoreWords words_;
  AnswerKey key_;
  double default_max_score_;
  bool is_strict_;
};

}  // namespace cogd
