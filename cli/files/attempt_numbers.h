#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "cli/files/unused_columns.h"
#include "model/course/response.h"

namespace cogd {

// Among responses without event ids, tells new attempts from rows that repeat one, as an export
// with a row for each concept does. docs/importing.md has the rules.
class AttemptNumbers {
 public:
  // In a file with a column of concepts, the rows of one attempt may be far apart.
  explicit AttemptNumbers(bool has_concepts) : has_concepts_(has_concepts) {}

  // How many of the student's attempts before it have its exercise and score. Empty for a repeat.
  std::optional<uint32_t> Next(int student, const NumberedResponse& response,
                               std::optional<double> order, RowMarks marks);
  // Frees the memory, once the students so far have no more responses.
  void Forget();

 private:
  // Counts the changes of score in a student's attempts at an exercise.
  struct Run {
    uint64_t answer = 0;
    uint32_t number = 0;
  };

  bool has_concepts_;
  // The keys are hashes.
  absl::flat_hash_set<uint64_t> attempts_;
  absl::flat_hash_map<uint64_t, uint32_t> counts_;
  absl::flat_hash_map<std::pair<int, int>, Run> runs_;
};

}  // namespace cogd
