#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/exercise.grpc.pb.h"

namespace cogd {
namespace {

using Exercises = v1::ExerciseService::Stub;

bool IsLabelled(const v1::Exercise& exercise) {
  return !exercise.concepts().empty() &&
         exercise.concepts(0).source() == v1::ExerciseConcept::SOURCE_GIVEN;
}

// The id and the probability of the inferred concept at a rank. Both are blank if it is no likelier
// than the last concept.
void AddGuess(const v1::Exercise& exercise, int rank, std::vector<Cell>& row) {
  const auto& guesses = exercise.concepts();
  const bool is_told =
      !IsLabelled(exercise) && rank < guesses.size() &&
      (guesses.size() == 1 || guesses[0].probability() > guesses.rbegin()->probability());
  row.emplace_back(is_told ? std::string_view(guesses[rank].concept_id()) : "");
  row.emplace_back(is_told ? guesses[rank].probability() : kNoValue);
}

std::string_view NameOf(v1::LabelSuggestion::Reason reason) {
  if (reason == v1::LabelSuggestion::REASON_NO_LABELS_NEAR) return "no_labels_near";
  return reason == v1::LabelSuggestion::REASON_UNSURE ? "unsure" : "representative";
}

// Adds at least one row for an exercise, with its labels and its ruled-out concepts side by side.
void AddSheetRows(const v1::Exercise& exercise, TableWriter& table) {
  const int given = IsLabelled(exercise) ? exercise.concepts_size() : 0;
  const int ruled_out = exercise.ruled_out_concept_ids_size();
  for (int i = 0; i < std::max({given, ruled_out, 1}); ++i) {
    std::vector<Cell> row = {
        exercise.exercise_id(),
        i < given ? std::string_view(exercise.concepts(i).concept_id()) : "",
        i < ruled_out ? std::string_view(exercise.ruled_out_concept_ids(i)) : "",
        SourceName(given + ruled_out > 0)};
    AddGuess(exercise, 0, row);
    row.insert(row.end(), {YesOrNo(exercise.unsure()), exercise.answer_count()});
    table.Add(row);
  }
}

}  // namespace

absl::Status PrintSuggestions(const ClientOptions& options, int count,
                              const std::vector<std::string>& excluded_ids) {
  v1::SuggestExercisesToLabelRequest request;
  request.set_course_id(options.course_id);
  request.set_count(count);
  request.mutable_excluded_exercise_ids()->Assign(excluded_ids.begin(), excluded_ids.end());
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Exercises::SuggestExercisesToLabel, request));
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "concept_id", "likely_concept_id", "probability",
                     "second_concept_id", "second_probability", "reason", "expected_gain"});
  for (const v1::LabelSuggestion& suggestion : reply.suggestions()) {
    std::vector<Cell> row = {suggestion.exercise().exercise_id(), ""};
    AddGuess(suggestion.exercise(), 0, row);
    AddGuess(suggestion.exercise(), 1, row);
    row.insert(row.end(), {NameOf(suggestion.reason()), suggestion.expected_gain()});
    table.Add(row);
  }
  return table.Finish();
}

absl::Status PrintSuspects(const ClientOptions& options) {
  TableWriter table(
      std::cout, options.format,
      {"exercise_id", "concept_id", "probability", "likelier_concept_id", "likelier_probability"});
  const auto add_suspects = [&](const v1::ListSuspectLabelsResponse& page) {
    for (const v1::SuspectLabel& suspect : page.suspects()) {
      for (const std::string& concept_id : suspect.concept_ids()) {
        table.Add({suspect.exercise_id(), concept_id, suspect.probability(),
                   suspect.likelier_concept_id(), suspect.likelier_probability()});
      }
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPage(&Exercises::ListSuspectLabels, options.course_id, add_suspects));
  return table.Finish();
}

absl::Status PrintCoverage(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Get(&Exercises::GetCoverage, options.course_id));
  TableWriter table(std::cout, options.format,
                    {"concept_id", "labelled_exercises", "inferred_exercises", "unsure_exercises",
                     "answers", "anchored", "estimated_hit_rate"});
  for (const v1::Coverage& leaf : reply.concepts()) {
    table.Add({leaf.concept_id(), leaf.labelled_exercise_count(), leaf.inferred_exercise_count(),
               leaf.unsure_exercise_count(), leaf.answer_count(), YesOrNo(leaf.anchored()),
               leaf.has_estimated_hit_rate() ? leaf.estimated_hit_rate() : kNoValue});
  }
  return table.Finish();
}

absl::Status ExportLabels(const ClientOptions& options) {
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "concept_id", "ruled_out_concept_id", "source",
                     "likely_concept_id", "probability", "unsure", "answers"});
  const auto add_exercises = [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& exercise : page.exercises()) AddSheetRows(exercise, table);
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPage(&Exercises::ListExercises, options.course_id, add_exercises));
  return table.Finish();
}

}  // namespace cogd
