#include "model/parameters/privacy.h"

#include <ranges>

namespace cogd {

void WithholdThinStatistics(Model& model) {
  constexpr int kMinStudents = 5;
  for (Exercise& exercise : model.exercises) {
    if (exercise.response_count >= kMinStudents) continue;
    exercise.statistics = {.duplicate_of = exercise.statistics.duplicate_of,
                           .similarity = exercise.statistics.similarity};
  }
  for (PrerequisiteEvidence& evidence : std::views::values(model.record.prerequisites)) {
    if (evidence.students < kMinStudents) evidence = {};
  }
}

}  // namespace cogd
