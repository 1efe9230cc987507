#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cli/commands/answer_flags.h"
#include "cli/commands/cells.h"
#include "cli/commands/commands.h"
#include "cli/commands/exam_tables.h"
#include "cli/files/input_files.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::Status Fill(const NextOptions& options, v1::SelectionConstraints& constraints) {
  if (!options.pool_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(const auto ids, ReadPool(options.pool_path, options.files));
    constraints.mutable_pool()->mutable_exercise_ids()->Assign(ids.begin(), ids.end());
  }
  if (!options.enemies_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(const auto sets, ReadEnemySets(options.enemies_path, options.files));
    for (const std::vector<std::string>& ids : sets) {
      constraints.add_enemy_sets()->mutable_exercise_ids()->Assign(ids.begin(), ids.end());
    }
  }
  for (const std::string& quota : options.quotas) {
    ABSL_RETURN_IF_ERROR(At("--quota " + quota, ParseQuota(quota, *constraints.add_quotas())));
  }
  constraints.set_allow_repeats(options.allows_repeats);
  constraints.set_draw_from_best(options.draw_from_best);
  if (options.new_exercise_share) constraints.set_new_exercise_share(*options.new_exercise_share);
  constraints.set_seed(options.seed);
  return CopyIds("--exclude", options.excluded_ids, *constraints.mutable_excluded_exercise_ids());
}

void Fill(const NextOptions& options, v1::StoppingRule& rule) {
  rule.set_min_length(options.min_length);
  if (options.max_length) rule.set_max_length(*options.max_length);
  if (options.max_interval_width) rule.set_max_interval_width(*options.max_interval_width);
  if (options.mastery_confidence) rule.set_mastery_confidence(*options.mastery_confidence);
  if (options.max_standard_error) rule.set_max_standard_error(*options.max_standard_error);
  if (options.level_confidence) rule.set_level_confidence(*options.level_confidence);
}

absl::Status Fill(const NextOptions& options, v1::SelectNextExercisesRequest& request) {
  if (!options.student_id.empty()) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", options.student_id));
  }
  request.set_student_id(options.student_id);
  ABSL_RETURN_IF_ERROR(ParseAnswers(options.answers, *request.mutable_answers()));
  request.set_model_version(options.model_version);
  request.set_count(options.count);
  if (options.goal == "measure") request.set_goal(v1::GOAL_MEASURE);
  if (options.goal == "score") request.set_goal(v1::GOAL_SCORE);
  if (options.goal == "practise") request.set_goal(v1::GOAL_PRACTISE);
  if (options.goal == "review") request.set_goal(v1::GOAL_REVIEW);
  if (options.goal == "learn") request.set_goal(v1::GOAL_LEARN);
  if (options.at) SetTime(*options.at, *request.mutable_as_of_time());
  if (options.cut_score) request.set_cut_score(*options.cut_score);
  if (options.success_rate) request.set_success_rate(*options.success_rate);
  ABSL_RETURN_IF_ERROR(CopyIds("--concept", options.concept_ids, *request.mutable_concept_ids()));
  Fill(options, *request.mutable_stopping());
  return Fill(options, *request.mutable_constraints());
}

std::vector<std::string> ConceptsFound(const v1::SelectNextExercisesResponse& reply,
                                       v1::ConceptOutcome::Mastery mastery) {
  std::vector<std::string> ids;
  for (const v1::ConceptOutcome& outcome : reply.outcomes()) {
    if (outcome.mastery() == mastery) ids.push_back(outcome.concept_id());
  }
  return ids;
}

// The reason "mastery" alone would read as success.
void NoteUnmastered(const v1::SelectNextExercisesResponse& reply) {
  const std::vector<std::string> failed =
      ConceptsFound(reply, v1::ConceptOutcome::MASTERY_NOT_MASTERED);
  if (failed.empty()) return;
  std::cerr << "note: mastery is decided, and the student has not mastered "
            << Printable(SomeOf(failed)) << "; --details lists each concept\n";
}

absl::Status PrintScoredTest(const v1::SelectNextExercisesResponse& reply, Format format) {
  const v1::OverallScore& score = reply.score();
  NoteUnscored(score.unscored_answers());
  const auto& levels = score.level_probabilities();
  const auto level = std::ranges::find(levels, score.level(), &v1::LevelProbability::level);
  TableWriter table(
      std::cout, format,
      {"exercise_id", "predicted_score", "expected_gain", "concept_ids", "model_version",
       "stop_reason", "ability", "standard_error", "scaled_score", "level", "level_probability"});
  const auto add_row = [&](std::vector<Cell> row) {
    row.insert(row.end(), {score.ability(), score.standard_error(), score.scaled_score(),
                           CellUnlessEmpty(score.level()),
                           level == levels.end() ? kNoValue : level->probability()});
    table.Add(row);
  };
  for (const v1::SelectedExercise& exercise : reply.exercises()) {
    add_row({exercise.exercise_id(), exercise.predicted_score(), exercise.expected_gain(),
             ConceptIdsText(exercise.concepts()), reply.model_version(), kNoValue});
  }
  if (reply.exercises().empty()) {
    add_row({kNoValue, kNoValue, kNoValue, kNoValue, reply.model_version(),
             EnumText(v1::StopReason_Name(reply.stop_reason()), "STOP_REASON_")});
  }
  return table.Finish();
}

}  // namespace

absl::Status PrintNext(const ClientOptions& client, const NextOptions& options) {
  v1::SelectNextExercisesRequest request;
  request.set_course_id(client.course_id);
  ABSL_RETURN_IF_ERROR(Fill(options, request));
  ABSL_ASSIGN_OR_RETURN(
      const auto reply,
      Client(client.server).Call(&v1::DiagnosisService::Stub::SelectNextExercises, request));
  if (!reply.shortage().empty()) {
    std::cerr << "note: the pool ran out: " << Printable(reply.shortage()) << '\n';
  }
  if (reply.has_score()) return PrintScoredTest(reply, client.format);
  if (options.goal != "learn" && reply.stop_reason() == v1::STOP_REASON_MASTERY) {
    NoteUnmastered(reply);
  }

  TableWriter table(
      std::cout, client.format,
      {"exercise_id", "predicted_score", "expected_gain", "concept_ids", "model_version",
       "stop_reason"},
      {"reason", "reason_concept_id", "explanation", "mastered", "not_mastered", "undecided"},
      client.with_details || options.goal == "learn");
  for (const v1::SelectedExercise& exercise : reply.exercises()) {
    table.Add({exercise.exercise_id(), exercise.predicted_score(), exercise.expected_gain(),
               ConceptIdsText(exercise.concepts()), reply.model_version(), kNoValue,
               EnumText(v1::SelectedExercise::Reason_Name(exercise.reason()), "REASON_"),
               exercise.reason_concept_id(), exercise.explanation(), kNoValue, kNoValue, kNoValue});
  }
  if (reply.exercises().empty()) {
    const auto found = [&](v1::ConceptOutcome::Mastery mastery) {
      return absl::StrJoin(ConceptsFound(reply, mastery), ";");
    };
    table.Add({kNoValue, kNoValue, kNoValue, kNoValue, reply.model_version(),
               EnumText(v1::StopReason_Name(reply.stop_reason()), "STOP_REASON_"), kNoValue,
               kNoValue, kNoValue, found(v1::ConceptOutcome::MASTERY_MASTERED),
               found(v1::ConceptOutcome::MASTERY_NOT_MASTERED),
               found(v1::ConceptOutcome::MASTERY_UNDECIDED)});
  }
  return table.Finish();
}

}  // namespace cogd
