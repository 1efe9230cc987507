#include "cli/commands/exams.h"

#include <iostream>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/answer_flags.h"
#include "cli/commands/exam_tables.h"
#include "cogd/v1/exam.grpc.pb.h"
#include "cogd/v1/exercise.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

using Exams = v1::ExamService::Stub;

template <typename Request>
absl::StatusOr<Request> ScoreRequest(const ClientOptions& options, const ScoreChoice& choice) {
  Request request;
  request.set_course_id(options.course_id);
  request.set_model_version(choice.model_version);
  ABSL_ASSIGN_OR_RETURN(*request.mutable_reporting(), ToMessage(choice.scale));
  return request;
}

}  // namespace

absl::Status PrintScores(const ClientOptions& options, const ScoreChoice& choice) {
  const Client client(options.server);
  ScoreTable table(std::cout, options.format);
  if (!choice.answers.empty()) {
    ABSL_ASSIGN_OR_RETURN(auto request, ScoreRequest<v1::ScoreAnswersRequest>(options, choice));
    ABSL_RETURN_IF_ERROR(ParseAnswers(choice.answers, *request.mutable_answers()));
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Exams::ScoreAnswers, request));
    table.Add("", reply.score(), reply.model_version());
    return table.Finish();
  }
  ABSL_ASSIGN_OR_RETURN(auto request, ScoreRequest<v1::ListScoresRequest>(options, choice));
  ABSL_RETURN_IF_ERROR(CopyIds("--student", choice.student_ids, *request.mutable_student_ids()));
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--group", choice.group_id));
  request.set_group_id(choice.group_id);
  if (choice.at && choice.since > choice.at) {
    return absl::InvalidArgumentError("--since is after --at");
  }
  if (choice.since) SetTime(*choice.since, *request.mutable_start_time());
  if (choice.at) SetTime(*choice.at, *request.mutable_as_of_time());
  const auto add_students = [&](const v1::ListScoresResponse& page) {
    for (const v1::StudentScore& each : page.students()) {
      table.Add(each.student_id(), each.score(), page.model_version());
    }
  };
  ABSL_RETURN_IF_ERROR(client.ForEachPageOf(&Exams::ListScores, request, add_students));
  return table.Finish();
}

absl::Status PrintBank(const ClientOptions& options, int64_t model_version) {
  v1::ListExercisesRequest request;
  request.set_course_id(options.course_id);
  request.set_model_version(model_version);
  std::vector<v1::ListExercisesResponse> pages;
  ABSL_RETURN_IF_ERROR(Client(options.server)
                           .ForEachPageOf(&v1::ExerciseService::Stub::ListExercises, request,
                                          [&](const auto& page) { pages.push_back(page); }));
  return WriteBank(std::cout, options.format, pages);
}

absl::Status PrintPrecision(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Get(&Exams::GetPrecision, options.course_id));
  TableWriter table(std::cout, options.format, PrecisionColumns());
  AddPrecision(table, reply);
  return table.Finish();
}

absl::Status PrintOptions(const ClientOptions& options, bool flagged_only) {
  v1::ListOptionsRequest request;
  request.set_course_id(options.course_id);
  request.set_flagged_only(flagged_only);
  TableWriter table(std::cout, options.format, OptionColumns());
  const auto add_exercises = [&](const v1::ListOptionsResponse& page) {
    if (page.exercises().empty() && !flagged_only) {
      std::cerr << "note: at the last training, no exercise had the choices of 25 students\n";
    }
    for (const v1::ExerciseOptions& each : page.exercises()) AddOptions(table, each);
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPageOf(&Exams::ListOptions, request, add_exercises));
  return table.Finish();
}

absl::Status PrintBias(const ClientOptions& options, const std::string& reference_id,
                       const std::string& focal_id) {
  ABSL_RETURN_IF_ERROR(CheckId("--group", reference_id));
  ABSL_RETURN_IF_ERROR(CheckId("--group", focal_id));
  v1::MeasureBiasRequest request;
  request.set_course_id(options.course_id);
  request.set_reference_group_id(reference_id);
  request.set_focal_group_id(focal_id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Exams::MeasureBias, request));
  TableWriter table(std::cout, options.format, BiasColumns());
  AddBias(table, reply);
  return table.Finish();
}

absl::Status PrintExposures(const ClientOptions& options) {
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "tests", "exposure", "course_tests", "course_overlap"});
  const auto add_exposures = [&](const v1::ListExposuresResponse& page) {
    if (page.test_count() == 0) {
      std::cerr << "note: no test has been counted; they count once the course has a cap, which "
                   "`cogd courses update --max-exposure` sets\n";
    }
    for (const v1::Exposure& each : page.exposures()) {
      table.Add({each.exercise_id(), each.test_count(), each.exposure(), page.test_count(),
                 page.overlap()});
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server).ForEachPage(&Exams::ListExposures, options.course_id, add_exposures));
  return table.Finish();
}

}  // namespace cogd
