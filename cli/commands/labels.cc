#include <algorithm>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Exercises = v1::ExerciseService::Stub;

bool IsLabelled(const v1::Exercise& exercise) {
  return !exercise.concepts().empty() &&
         exercise.concepts(0).source() == v1::ExerciseConcept::SOURCE_GIVEN;
}

// Adds the id and the probability of the inferred concept at a rank, and returns the id. Both are
// blank if it is no likelier than the last concept.
std::string_view AddGuess(const v1::Exercise& exercise, int rank, std::vector<Cell>& row) {
  const auto& guesses = exercise.concepts();
  const bool is_told =
      !IsLabelled(exercise) && rank < guesses.size() &&
      (guesses.size() == 1 || guesses[0].probability() > guesses.rbegin()->probability());
  const std::string_view id = is_told ? std::string_view(guesses[rank].concept_id()) : "";
  row.insert(row.end(), {id, is_told ? guesses[rank].probability() : kNoValue});
  return id;
}

// Ends a sheet's row with what a person needs to judge it: the concepts' names, the link and the
// text.
void AddContext(const ConceptTree& tree, std::initializer_list<std::string_view> concept_ids,
                const v1::ExerciseRecord& record, std::vector<Cell>& row) {
  for (const std::string_view id : concept_ids) {
    const std::optional<int> node = tree.FindNode(id);
    row.emplace_back(node ? std::string_view(tree.concepts()[*node].name) : "");
  }
  row.insert(row.end(), {record.url(), record.text()});
}

// Returns the exercises with their records, in the order of `ids`.
absl::StatusOr<std::vector<v1::Exercise>> FetchWithRecords(const Client& client,
                                                           const std::string& course_id,
                                                           const std::vector<std::string>& ids) {
  std::vector<v1::Exercise> exercises;
  for (auto next = ids.begin(); next != ids.end();) {
    v1::BatchGetExercisesRequest request;
    request.set_course_id(course_id);
    request.set_record_view(v1::RECORD_VIEW_BASIC);
    for (; next != ids.end() && request.exercise_ids_size() < kMaxBatchIds; ++next)
      request.add_exercise_ids(*next);
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Exercises::BatchGetExercises, request));
    exercises.insert(exercises.end(), reply.exercises().begin(), reply.exercises().end());
  }
  return exercises;
}

std::string_view NameOf(v1::LabelSuggestion::Reason reason) {
  if (reason == v1::LabelSuggestion::REASON_NO_LABELS_NEAR) return "no_labels_near";
  return reason == v1::LabelSuggestion::REASON_UNSURE ? "unsure" : "representative";
}

// Adds at least one row for an exercise, with its labels and its ruled-out concepts side by side.
void AddSheetRows(const v1::Exercise& exercise, const ConceptTree& tree, TableWriter& table) {
  const int given = IsLabelled(exercise) ? exercise.concepts_size() : 0;
  const int ruled_out = exercise.ruled_out_concept_ids_size();
  for (int i = 0; i < std::max({given, ruled_out, 1}); ++i) {
    const std::string_view given_id =
        i < given ? std::string_view(exercise.concepts(i).concept_id()) : "";
    const std::string_view ruled_out_id =
        i < ruled_out ? std::string_view(exercise.ruled_out_concept_ids(i)) : "";
    std::vector<Cell> row = {exercise.exercise_id(), given_id, ruled_out_id,
                             SourceName(given + ruled_out > 0)};
    const std::string_view likely_id = AddGuess(exercise, 0, row);
    row.insert(row.end(), {YesOrNo(exercise.unsure()), exercise.answer_count()});
    AddContext(tree, {given_id, ruled_out_id, likely_id}, exercise.record(), row);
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
  const Client client(options.server);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        client.Call(&Exercises::SuggestExercisesToLabel, request));
  std::vector<std::string> ids;
  for (const v1::LabelSuggestion& each : reply.suggestions())
    ids.push_back(each.exercise().exercise_id());
  ABSL_ASSIGN_OR_RETURN(const auto exercises, FetchWithRecords(client, options.course_id, ids));
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, client.FetchTree(options.course_id));
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "concept_id", "likely_concept_id", "probability",
                     "second_concept_id", "second_probability", "reason", "expected_gain",
                     "likely_concept_name", "second_concept_name", "url", "text"});
  for (int i = 0; i < reply.suggestions_size(); ++i) {
    const v1::LabelSuggestion& suggestion = reply.suggestions(i);
    std::vector<Cell> row = {ids[i], ""};
    const std::string_view likely_id = AddGuess(suggestion.exercise(), 0, row);
    const std::string_view second_id = AddGuess(suggestion.exercise(), 1, row);
    row.insert(row.end(), {NameOf(suggestion.reason()), suggestion.expected_gain()});
    AddContext(tree, {likely_id, second_id}, exercises[i].record(), row);
    table.Add(row);
  }
  return table.Finish();
}

absl::Status PrintSuspects(const ClientOptions& options) {
  const Client client(options.server);
  std::vector<v1::SuspectLabel> suspects;
  std::vector<std::string> ids;
  const auto add_suspects = [&](const v1::ListSuspectLabelsResponse& page) {
    for (const v1::SuspectLabel& suspect : page.suspects()) {
      suspects.push_back(suspect);
      ids.push_back(suspect.exercise_id());
    }
  };
  ABSL_RETURN_IF_ERROR(
      client.ForEachPage(&Exercises::ListSuspectLabels, options.course_id, add_suspects));
  ABSL_ASSIGN_OR_RETURN(const auto exercises, FetchWithRecords(client, options.course_id, ids));
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, client.FetchTree(options.course_id));
  TableWriter table(
      std::cout, options.format,
      {"exercise_id", "concept_id", "probability", "likelier_concept_id", "likelier_probability",
       "current_concept_name", "likelier_concept_name", "url", "text"});
  for (size_t i = 0; i < suspects.size(); ++i) {
    const v1::SuspectLabel& suspect = suspects[i];
    for (const std::string& concept_id : suspect.concept_ids()) {
      std::vector<Cell> row = {ids[i], concept_id, suspect.probability(),
                               suspect.likelier_concept_id(), suspect.likelier_probability()};
      AddContext(tree, {concept_id, suspect.likelier_concept_id()}, exercises[i].record(), row);
      table.Add(row);
    }
  }
  return table.Finish();
}

absl::Status PrintCoverage(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Get(&Exercises::GetCoverage, options.course_id));
  TableWriter table(
      std::cout, options.format,
      {"concept_id", "labelled_exercises", "inferred_exercises", "unsure_exercises", "answers",
       "anchored", "estimated_hit_rate", "estimated_hit_rate_lower", "estimated_hit_rate_upper"});
  for (const v1::Coverage& leaf : reply.concepts()) {
    const auto if_estimated = [&](double rate) {
      return leaf.has_estimated_hit_rate() ? rate : kNoValue;
    };
    table.Add({leaf.concept_id(), leaf.labelled_exercise_count(), leaf.inferred_exercise_count(),
               leaf.unsure_exercise_count(), leaf.answer_count(), YesOrNo(leaf.anchored()),
               if_estimated(leaf.estimated_hit_rate()),
               if_estimated(leaf.estimated_hit_rate_lower()),
               if_estimated(leaf.estimated_hit_rate_upper())});
  }
  return table.Finish();
}

absl::Status ExportLabels(const ClientOptions& options) {
  const Client client(options.server);
  ABSL_ASSIGN_OR_RETURN(const ConceptTree tree, client.FetchTree(options.course_id));
  TableWriter table(
      std::cout, options.format,
      {"exercise_id", "concept_id", "ruled_out_concept_id", "source", "likely_concept_id",
       "probability", "unsure", "answers", "current_concept_name", "current_ruled_out_name",
       "likely_concept_name", "url", "text"});
  const auto add_exercises = [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& exercise : page.exercises()) AddSheetRows(exercise, tree, table);
  };
  v1::ListExercisesRequest request;
  request.set_course_id(options.course_id);
  request.set_record_view(v1::RECORD_VIEW_BASIC);
  ABSL_RETURN_IF_ERROR(client.ForEachPageOf(&Exercises::ListExercises, request, add_exercises));
  return table.Finish();
}

}  // namespace cogd
