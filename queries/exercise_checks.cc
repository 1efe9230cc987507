#include "queries/exercise_checks.h"

#include "messages/response_messages.h"
#include "model/checks/options.h"
#include "model/parameters/anchors.h"

namespace cogd {
namespace {

void SetEstimate(double value, double standard_error, v1::Estimate& estimate) {
  estimate.set_value(value);
  estimate.set_standard_error(standard_error);
}

}  // namespace

// The API numbers the flags in the same order, from 1.
v1::ExerciseFlag FlagMessage(ExerciseFlag flag) {
  static_assert(static_cast<int>(ExerciseFlag::kMisfit) + 1 == v1::EXERCISE_FLAG_MISFIT);
  return static_cast<v1::ExerciseFlag>(static_cast<int>(flag) + 1);
}

v1::ExerciseCheck DescribeCheck(const Model& model, const std::string& exercise_id) {
  const Exercise& exercise = model.FindExercise(exercise_id);
  const ExerciseStatistics& statistics = exercise.statistics;
  v1::ExerciseCheck check;
  check.set_exercise_id(exercise_id);
  const ResponseCurve curve = ReportedCurve(model, exercise);
  check.set_difficulty(curve.difficulty);
  check.set_discrimination(curve.discrimination);
  check.set_answer_count(exercise.response_count);
  for (const ExerciseFlag flag : FlagsOf(model, exercise)) check.add_flags(FlagMessage(flag));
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
  if (const OptionStatistics* suspect = ClearestSuspect(exercise.options)) {
    check.set_suspect_choice(suspect->choice);
  }
  if (const OptionStatistics* key = LikelyKey(exercise.options); key != nullptr && !key->is_key) {
    check.set_likely_key(key->choice);
  }
  if (exercise.bank_entry.chance_rmsd > 0) check.set_rmsd(exercise.bank_entry.rmsd);
  return check;
}

}  // namespace cogd
