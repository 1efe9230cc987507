#include <algorithm>
#include <iostream>
#include <numeric>
#include <span>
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

// As many as a server takes if the course has the largest tree.
constexpr int kStudentsPerCall = 25;
// Smaller calls keep pairs with times within the server's limit for all but the longest histories.
constexpr size_t kTimedPairsPerCall = 250;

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

struct Predicted {
  double score = 0;
  int64_t model_version = 0;
  int64_t watermark = 0;
};

// Each student's pairs go together, so that the server reads a history once and not for each call.
absl::StatusOr<std::vector<Predicted>> Predict(const Client& client,
                                               v1::PredictScoresRequest request,
                                               const std::vector<Pair>& pairs) {
  std::vector<size_t> places(pairs.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(
      places, {}, [&](size_t place) -> std::string_view { return pairs[place].student_id; });
  const bool has_times =
      std::ranges::any_of(pairs, [](const Pair& pair) { return pair.at.has_value(); });
  size_t pairs_per_call = has_times ? kTimedPairsPerCall : kMaxBatchRows;
  std::vector<Predicted> predicted(pairs.size());
  for (std::span<const size_t> rest = places; !rest.empty();) {
    const std::span<const size_t> batch = rest.first(std::min(rest.size(), pairs_per_call));
    request.clear_pairs();
    for (const size_t place : batch) {
      v1::StudentExercisePair& pair = *request.add_pairs();
      pair.set_student_id(pairs[place].student_id);
      pair.set_exercise_id(pairs[place].exercise_id);
      if (const AsOf at = pairs[place].at) SetTime(*at, *pair.mutable_occurred_at());
    }
    const auto reply = client.Call(&Diagnosis::PredictScores, request);
    if (has_times && absl::IsInvalidArgument(reply.status()) && batch.size() > 1) {
      pairs_per_call = batch.size() / 2;
      continue;
    }
    ABSL_RETURN_IF_ERROR(reply.status());
    for (int i = 0; i < std::ssize(batch); ++i) {
      predicted[batch[i]] = {reply->predictions().at(i).predicted_score(), reply->model_version(),
                             reply->watermark()};
    }
    rest = rest.subspan(batch.size());
  }
  return predicted;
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
  for (auto next = student_ids.begin(); next != student_ids.end();) {
    v1::BatchGetProficiencyRequest request;
    request.set_course_id(options.course_id);
    for (; next != student_ids.end() && request.student_ids_size() < kStudentsPerCall; ++next) {
      ABSL_RETURN_IF_ERROR(CheckId("--student", *next));
      request.add_student_ids(*next);
    }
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
  v1::PredictScoresRequest request;
  request.set_course_id(options.course_id);
  request.set_model_version(model_version);
  ABSL_ASSIGN_OR_RETURN(const std::vector<Predicted> predicted,
                        Predict(Client(options.server), request, pairs));
  TableWriter table(std::cout, options.format, PredictionColumns(), {"model_version", "watermark"},
                    options.with_details);
  for (size_t place = 0; place < pairs.size(); ++place) {
    const Predicted& each = predicted[place];
    AddPrediction(table, pairs[place], each.score, {each.model_version, each.watermark});
  }
  return table.Finish();
}

}  // namespace cogd
