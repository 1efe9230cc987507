#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/files/input_files.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Diagnosis = v1::DiagnosisService::Stub;

void AddRows(TableWriter& table, const v1::StudentProficiency& student) {
  if (student.unknown_student()) {
    std::cerr << "note: student \"" << Printable(student.student_id())
              << "\" has no responses, so this is the proficiency of the population\n";
  }
  for (const v1::ConceptProficiency& entry : student.concepts()) {
    table.Add({student.student_id(), entry.concept_id(), entry.proficiency(), entry.lower(),
               entry.upper(), entry.mastery_probability(), entry.answers()});
  }
}

}  // namespace

absl::Status PrintProficiency(const ClientOptions& options,
                              const std::vector<std::string>& student_ids) {
  TableWriter table(std::cout, options.format, ProficiencyColumns());
  const auto add_students = [&](const auto& reply) {
    for (const v1::StudentProficiency& student : reply.students()) AddRows(table, student);
  };
  const Client client(options.server);
  if (student_ids.empty()) {
    ABSL_RETURN_IF_ERROR(
        client.ForEachPage(&Diagnosis::ListProficiency, options.course_id, add_students));
  }
  for (const std::string& id : student_ids) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", id));
    v1::BatchGetProficiencyRequest request;
    request.set_course_id(options.course_id);
    request.add_student_ids(id);
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Diagnosis::BatchGetProficiency, request));
    add_students(reply);
  }
  return table.Finish();
}

absl::Status PrintExercises(const ClientOptions& options) {
  TableWriter table(std::cout, options.format, ExerciseConceptColumns());
  const auto add_exercises = [&](const v1::ListExercisesResponse& page) {
    for (const v1::Exercise& exercise : page.exercises()) {
      for (const v1::ExerciseConcept& entry : exercise.concepts()) {
        table.Add({exercise.exercise_id(), entry.concept_id(), entry.probability(),
                   SourceName(entry.source() == v1::ExerciseConcept::SOURCE_GIVEN)});
      }
    }
  };
  ABSL_RETURN_IF_ERROR(Client(options.server)
                           .ForEachPage(&v1::ExerciseService::Stub::ListExercises,
                                        options.course_id, add_exercises));
  return table.Finish();
}

absl::Status PrintPredictions(const ClientOptions& options, const std::string& pairs_path,
                              const ColumnAliases& aliases) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Pair> pairs, ReadPairs(pairs_path, aliases));
  const Client client(options.server);
  TableWriter table(std::cout, options.format, PredictionColumns());
  for (auto next = pairs.begin(); next != pairs.end();) {
    v1::PredictScoresRequest request;
    request.set_course_id(options.course_id);
    for (; next != pairs.end() && request.pairs_size() < kMaxBatchRows; ++next) {
      v1::StudentExercisePair& pair = *request.add_pairs();
      pair.set_student_id(next->student_id);
      pair.set_exercise_id(next->exercise_id);
    }
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Diagnosis::PredictScores, request));
    for (const v1::Prediction& prediction : reply.predictions()) {
      table.Add({prediction.student_id(), prediction.exercise_id(), prediction.predicted_score()});
    }
  }
  return table.Finish();
}

}  // namespace cogd
