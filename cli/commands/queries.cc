#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/cells.h"
#include "cli/commands/commands.h"
#include "cli/commands/results.h"
#include "cli/files/input_files.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Diagnosis = v1::DiagnosisService::Stub;

template <typename Reply>
void AddRows(TableWriter& table, const Reply& reply, AsOf at) {
  for (const v1::StudentProficiency& student : reply.students()) {
    if (student.unknown_student()) {
      std::cerr << "note: student \"" << Printable(student.student_id()) << "\" has no responses"
                << (at ? " by then" : "") << ", so this is the proficiency of the population\n";
    }
    for (const v1::ConceptProficiency& entry : student.concepts()) {
      AddProficiency(
          table, student.student_id(), entry,
          {StateText(entry), BlockersText(entry), reply.model_version(), reply.watermark()});
    }
  }
}

}  // namespace

absl::Status PrintProficiency(const ClientOptions& options,
                              const std::vector<std::string>& student_ids,
                              const std::string& group_id, AsOf at, int64_t model_version) {
  TableWriter table(std::cout, options.format, ProficiencyColumns(),
                    {"state", "blocked_by", "model_version", "watermark"}, options.with_details);
  const Client client(options.server);
  if (student_ids.empty()) {
    ABSL_RETURN_IF_ERROR(CheckIdIfAny("--group", group_id));
    v1::ListProficiencyRequest request;
    request.set_course_id(options.course_id);
    request.set_group_id(group_id);
    if (at) SetTime(*at, *request.mutable_as_of_time());
    ABSL_RETURN_IF_ERROR(client.ForEachPageOf(&Diagnosis::ListProficiency, request,
                                              [&](const auto& page) { AddRows(table, page, at); }));
  }
  for (const std::string& id : student_ids) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", id));
    v1::BatchGetProficiencyRequest request;
    request.set_course_id(options.course_id);
    request.add_student_ids(id);
    request.set_model_version(model_version);
    if (at) SetTime(*at, *request.mutable_as_of_time());
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Diagnosis::BatchGetProficiency, request));
    AddRows(table, reply, at);
  }
  return table.Finish();
}

absl::Status PrintExercises(const ClientOptions& options) {
  TableWriter table(std::cout, options.format, ExerciseConceptColumns(),
                    {"model_version", "watermark"}, options.with_details);
  const auto add_exercises = [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& exercise : page.exercises()) {
      AddExerciseConcepts(table, exercise, {page.model_version(), page.watermark()});
    }
  };
  ABSL_RETURN_IF_ERROR(Client(options.server)
                           .ForEachPage(&v1::ExerciseService::Stub::ListExercises,
                                        options.course_id, add_exercises));
  return table.Finish();
}

absl::Status PrintExerciseRecords(const ClientOptions& options) {
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "status", "choices", "expected_score", "url", "text"});
  const auto add_records = [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& exercise : page.exercises()) {
      if (!exercise.has_record()) continue;
      const v1::ExerciseRecord& record = exercise.record();
      table.Add({exercise.exercise_id(),
                 EnumText(v1::ExerciseStatus_Name(record.status()), "EXERCISE_STATUS_"),
                 record.has_choices() ? Cell(int64_t{record.choices()}) : Cell(kNoValue),
                 Exact{record.has_difficulty() ? record.difficulty() : kNoValue}, record.url(),
                 record.text()});
    }
  };
  v1::ListExercisesRequest request;
  request.set_course_id(options.course_id);
  request.set_record_view(v1::RECORD_VIEW_BASIC);
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPageOf(&v1::ExerciseService::Stub::ListExercises, request, add_records));
  return table.Finish();
}

absl::Status PrintPredictions(const ClientOptions& options, const std::string& pairs_path,
                              const CourseFiles& files, int64_t model_version) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Pair> pairs, ReadPairs(pairs_path, files));
  const Client client(options.server);
  // Smaller calls keep pairs with times within the server's limit for students with long histories.
  constexpr int kTimedPairsPerCall = 250;
  const bool has_times =
      std::ranges::any_of(pairs, [](const Pair& pair) { return pair.at.has_value(); });
  const int pairs_per_call = has_times ? kTimedPairsPerCall : kMaxBatchRows;
  TableWriter table(std::cout, options.format, PredictionColumns(), {"model_version", "watermark"},
                    options.with_details);
  for (auto next = pairs.begin(); next != pairs.end();) {
    v1::PredictScoresRequest request;
    request.set_course_id(options.course_id);
    request.set_model_version(model_version);
    for (; next != pairs.end() && request.pairs_size() < pairs_per_call; ++next) {
      v1::StudentExercisePair& pair = *request.add_pairs();
      pair.set_student_id(next->student_id);
      pair.set_exercise_id(next->exercise_id);
      if (const AsOf at = next->at) SetTime(*at, *pair.mutable_occurred_at());
    }
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Diagnosis::PredictScores, request));
    for (const v1::Prediction& prediction : reply.predictions()) {
      AddPrediction(table, {prediction.student_id(), prediction.exercise_id()},
                    prediction.predicted_score(), {reply.model_version(), reply.watermark()});
    }
  }
  return table.Finish();
}

}  // namespace cogd
