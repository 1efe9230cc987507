#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "storage/responses/answer_log.h"

namespace cogd {

// The end of a course's log, by student. It brings the students in memory up to date.
class RecentAnswers {
 public:
  static constexpr int64_t kMaxAnswers = 50'000;

  struct Answer {
    Response response;
    storage::LogPlace place;
  };

  // Takes the log's next answer.
  void Add(const std::string& student_id, Answer answer) {
    Link& last = last_by_student_[student_id];
    const Link own{dropped_ + std::ssize(kept_), answer.place.watermark};
    kept_.push_back({std::move(answer), std::exchange(last, own)});
    if (std::ssize(kept_) <= kMaxAnswers) return;
    kept_.pop_front();
    ++dropped_;
  }

  // The student's answers after a watermark, in the log's order. Nothing if some are forgotten.
  std::optional<std::vector<Answer>> After(const std::string& student_id, int64_t watermark) const {
    std::vector<Answer> answers;
    const auto last = last_by_student_.find(student_id);
    if (last == last_by_student_.end()) return answers;
    for (Link link = last->second; link.watermark > watermark;) {
      if (link.number < dropped_) return std::nullopt;
      const Kept& kept = kept_[link.number - dropped_];
      answers.push_back(kept.answer);
      link = kept.previous;
    }
    std::ranges::reverse(answers);
    return answers;
  }

  // An estimate of the memory that it holds.
  int64_t CountBytes() const {
    constexpr size_t kBytesPerStudent = 100;
    return static_cast<int64_t>(kept_.size() * sizeof(Kept) +
                                last_by_student_.size() * kBytesPerStudent);
  }

 private:
  // Names an answer. The default comes before all.
  struct Link {
    int64_t number = -1;
    int64_t watermark = -1;
  };
  struct Kept {
    Answer answer;
    Link previous;  // Of the same student.
  };

  std::deque<Kept> kept_;
  int64_t dropped_ = 0;
  absl::flat_hash_map<std::string, Link> last_by_student_;
};

}  // namespace cogd
