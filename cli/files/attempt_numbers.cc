#include "cli/files/attempt_numbers.h"

#include <absl/hash/hash.h>

namespace cogd {

std::optional<uint32_t> AttemptNumbers::Next(int student, const NumberedResponse& response,
                                             std::optional<double> order, RowMarks marks) {
  const uint64_t answer =
      absl::HashOf(student, response.exercise, response.score, response.max_score);
  if (response.time.is_given) {
    const bool is_new =
        attempts_.insert(absl::HashOf(answer, int64_t{response.time.unix_micros})).second;
    return is_new ? std::optional<uint32_t>(0) : std::nullopt;
  }
  if (order) {
    if (!attempts_.insert(absl::HashOf(answer, *order)).second) return std::nullopt;
  } else if (marks.whole != 0) {
    Run& run = runs_[{student, response.exercise}];
    if (!has_concepts_ && std::exchange(run.answer, answer) != answer) ++run.number;
    // Of rows that are alike, the nth copy of each belongs to the nth attempt.
    const uint64_t alike = absl::HashOf(answer, marks.occasion, run.number);
    const uint32_t copy = counts_[absl::HashOf(alike, marks.whole)]++;
    if (!attempts_.insert(absl::HashOf(alike, copy)).second) return std::nullopt;
  }
  return counts_[answer]++;
}

void AttemptNumbers::Forget() {
  attempts_.clear();
  counts_.clear();
  runs_.clear();
}

}  // namespace cogd
