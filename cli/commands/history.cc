#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>

#include "cli/client/group_calls.h"
#include "cli/commands/cells.h"
#include "cli/commands/commands.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

void NoteUnknownStudent(const std::string& student_id, AsOf at) {
  std::cerr << "note: student \"" << Printable(student_id) << "\" has no responses"
            << (at ? " by then\n" : "\n");
}

}  // namespace

absl::Status PrintHistory(const ClientOptions& options, const HistoryChoice& choice) {
  const Client client(options.server);
  std::vector<std::string> student_ids = {choice.student_id};
  if (!choice.group_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(const auto group, CallOnGroup(client, &v1::GroupService::Stub::GetGroup,
                                                        options.course_id, choice.group_id));
    student_ids.assign(group.student_ids().begin(), group.student_ids().end());
  }
  v1::GetProficiencyHistoryRequest request;
  request.set_course_id(options.course_id);
  ABSL_RETURN_IF_ERROR(CopyIds("--concept", choice.concept_ids, *request.mutable_concept_ids()));
  request.set_max_points(choice.max_points);
  if (choice.end) SetTime(*choice.end, *request.mutable_end_time());
  TableWriter table(std::cout, options.format,
                    {"responses", "time", "concept_id", "proficiency", "lower", "upper",
                     "mastery_probability", "answers"},
                    {"student_id", "state", "model_version", "watermark"},
                    options.with_details || !choice.group_id.empty());
  for (const std::string& id : student_ids) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", id));
    request.set_student_id(id);
    ABSL_ASSIGN_OR_RETURN(const auto reply,
                          client.Call(&v1::DiagnosisService::Stub::GetProficiencyHistory, request));
    if (reply.unknown_student()) NoteUnknownStudent(id, choice.end);
    for (const v1::HistoryPoint& point : reply.points()) {
      const std::string time = point.has_as_of_time() ? TimeText(point.as_of_time()) : "";
      for (const v1::ConceptProficiency& entry : point.concepts()) {
        table.Add({point.response_count(), CellUnlessEmpty(time), entry.concept_id(),
                   entry.proficiency(), entry.lower(), entry.upper(), entry.mastery_probability(),
                   entry.answers(), id, StateText(entry), reply.model_version(),
                   reply.watermark()});
      }
    }
  }
  return table.Finish();
}

absl::Status PrintExplanation(const ClientOptions& options, const ExplanationChoice& choice) {
  ABSL_RETURN_IF_ERROR(CheckId("--student", choice.student_id));
  ABSL_RETURN_IF_ERROR(CheckId("--concept", choice.concept_id));
  v1::ExplainProficiencyRequest request;
  request.set_course_id(options.course_id);
  request.set_student_id(choice.student_id);
  request.set_concept_id(choice.concept_id);
  request.set_count(choice.count);
  if (choice.at) SetTime(*choice.at, *request.mutable_as_of_time());
  ABSL_ASSIGN_OR_RETURN(
      const auto reply,
      Client(options.server).Call(&v1::DiagnosisService::Stub::ExplainProficiency, request));
  if (reply.answer_count() == 0) NoteUnknownStudent(choice.student_id, choice.at);
  if (reply.examined_count() < reply.answer_count()) {
    std::cerr << "note: of the student's " << reply.answer_count() << " answers, only the "
              << reply.examined_count() << " latest and nearest to the concept were examined\n";
  }
  TableWriter table(std::cout, options.format,
                    {"exercise_id", "score", "occurred_at", "on_concept", "effect",
                     "proficiency_without", "proficiency", "concept_id"});
  const double proficiency = reply.proficiency().proficiency();
  for (const v1::AnswerEffect& answer : reply.answers()) {
    const std::string time = answer.has_occurred_at() ? TimeText(answer.occurred_at()) : "";
    table.Add({answer.exercise_id(), answer.score(), CellUnlessEmpty(time),
               YesOrNo(answer.on_concept()), answer.effect(), proficiency - answer.effect(),
               proficiency, CellUnlessEmpty(answer.concept_id())});
  }
  return table.Finish();
}

absl::Status PrintMastered(const ClientOptions& options, const std::string& student_id, AsOf at) {
  ABSL_RETURN_IF_ERROR(CheckId("--student", student_id));
  v1::GetMasteredConceptsRequest request;
  request.set_course_id(options.course_id);
  request.set_student_id(student_id);
  if (at) SetTime(*at, *request.mutable_as_of_time());
  ABSL_ASSIGN_OR_RETURN(
      const auto reply,
      Client(options.server).Call(&v1::DiagnosisService::Stub::GetMasteredConcepts, request));
  if (reply.unknown_student()) NoteUnknownStudent(student_id, at);

  TableWriter table(std::cout, options.format,
                    {"concept_id", "proficiency", "lower", "upper", "faded", "fade_time",
                     "mastery_time", "earliest_fade_time", "latest_fade_time"});
  for (const v1::MasteredConcept& each : reply.concepts()) {
    const v1::ConceptProficiency& entry = each.proficiency();
    table.Add(
        {entry.concept_id(), entry.proficiency(), entry.lower(), entry.upper(),
         YesOrNo(each.faded()),
         CellUnlessEmpty(WholeSecondsText(each.has_fade_time(), each.fade_time())),
         CellUnlessEmpty(WholeSecondsText(each.has_mastery_time(), each.mastery_time())),
         CellUnlessEmpty(
             WholeSecondsText(each.has_earliest_fade_time(), each.earliest_fade_time())),
         CellUnlessEmpty(WholeSecondsText(each.has_latest_fade_time(), each.latest_fade_time()))});
  }
  return table.Finish();
}

}  // namespace cogd
