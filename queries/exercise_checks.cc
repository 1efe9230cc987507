#include "queries/exercise_checks.h"

#include "messages/response_messages.h"
#include "model/checks/exercise_flags.h"

namespace cogd {
namespace {

// The API numbers the flags in the same order, from 1.
v1::ExerciseFlag ToMessage(ExerciseFlag flag) {
  static_assert(static_cast<int>(ExerciseFlag::kDrifted) + 1 == v1::EXERCISE_FLAG_DRIFTED);
  return static_cast<v1::ExerciseFlag>(static_cast<int>(flag) + 1);
}

void SetEstimate(double value, double standard_error, v1::Estimate& estimate) {
  estimate.set_value(value);
  estimate.set_standard_error(standard_error);
}

}  // namespace

v1::ExerciseCheck DescribeCheck(const Model& model, const std::string& exercise_id) {
  const Exercise& exercise = model.FindExercise(exercise_id);
  const ExerciseStatistics& statistics = exercise.statistics;
  v1::ExerciseCheck check;
  check.set_exercise_id(exercise_id);
  check.set_difficulty(exercise.curve.difficulty);
  check.set_discrimination(exercise.curve.discrimination);
  check.set_answer_count(exercise.response_count);
  for (const ExerciseFlag flag : FlagsOf(model, exercise)) check.add_flags(ToMessage(flag));
  if (statistics.slope_error > 0) {
    check.set_mean_score(statistics.mean_score);
    SetEstimate(statistics.slope, statistics.slope_error, *check.mutable_slope());
  }
  if (statistics.drift_error > 0) {
    SetEstimate(statistics.drift, statistics.drift_error, *check.mutable_drift());
    *check.mutable_drift_time() = ToProto(ResponseTime::Given(statistics.drift_micros));
  }
  if (statistics.duplicate_of >= 0) {
    check.set_duplicate_exercise_id(model.exercise_ids.ids()[statistics.duplicate_of]);
    check.set_similarity(statistics.similarity);
  }
  return check;
}

}  // namespace cogd
