#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/files/response_file.h"

namespace cogd {

// Tells a fault of a whole file of responses from single bad rows, by how often it recurs. The rows
// that escape such a fault are likely to be wrong too: with a full score of 10 unsaid, 1 is no
// right answer.
class FaultKinds {
 public:
  // Every response is added, with its exercise's number. `fault` may be OK.
  void Add(int exercise, int64_t line, const absl::Status& fault);

  // An error with advice, if some kind of fault is the file's.
  absl::Status Refuse(const ResponseFile& file, const std::vector<std::string>& exercise_ids) const;

 private:
  struct Tally {
    int64_t count = 0;
    int64_t first_line = 0;
    absl::Status first;
  };

  struct Kind {
    Tally in_file;
    std::map<int, Tally> by_exercise;
  };

  // The exercises whose responses mostly have one fault, each with its tally.
  std::map<int, const Tally*> BadExercises(bool is_sheet) const;

  std::map<std::string, Kind> kinds_;  // By the message, without its values.
  std::vector<int64_t> responses_by_exercise_;
  int64_t response_count_ = 0;
};

}  // namespace cogd
