#include <iostream>
#include <string>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {
namespace {

// The result points into `text`.
Cell CellUnlessEmpty(const std::string& text) { return text.empty() ? Cell(kNoValue) : Cell(text); }

void NoteUnknownStudent(const std::string& student_id, AsOf at) {
  std::cerr << "note: student \"" << Printable(student_id) << "\" has no responses"
            << (at ? " by then\n" : "\n");
}

}  // namespace

absl::Status PrintHistory(const ClientOptions& options, const HistoryChoice& choice) {
  ABSL_RETURN_IF_ERROR(CheckId("--student", choice.student_id));
  v1::GetProficiencyHistoryRequest request;
  request.set_course_id(options.course_id);
  request.set_student_id(choice.student_id);
  for (const std::string& id : choice.concept_ids) {
    ABSL_RETURN_IF_ERROR(CheckId("--concept", id));
    request.add_concept_ids(id);
  }
  request.set_max_points(choice.max_points);
  if (choice.end) SetTime(*choice.end, *request.mutable_end_time());
  ABSL_ASSIGN_OR_RETURN(
      const auto reply,
      Client(options.server).Call(&v1::DiagnosisService::Stub::GetProficiencyHistory, request));
  if (reply.unknown_student()) NoteUnknownStudent(choice.student_id, choice.end);

  TableWriter table(std::cout, options.format,
                    {"responses", "time", "concept_id", "proficiency", "lower", "upper",
                     "mastery_probability", "answers"});
  for (const v1::HistoryPoint& point : reply.points()) {
    const std::string time = point.has_as_of_time() ? TimeText(point.as_of_time()) : "";
    for (const v1::ConceptProficiency& entry : point.concepts()) {
      table.Add({point.response_count(), CellUnlessEmpty(time), entry.concept_id(),
                 entry.proficiency(), entry.lower(), entry.upper(), entry.mastery_probability(),
                 entry.answers()});
    }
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
                    {"concept_id", "proficiency", "lower", "upper", "faded", "fade_time"});
  for (const v1::MasteredConcept& mastered : reply.concepts()) {
    const v1::ConceptProficiency& entry = mastered.proficiency();
    // The time is a forecast, so fractions of a second would only be noise.
    const std::string time = mastered.has_fade_time()
                                 ? TimeText(absl::FromUnixSeconds(mastered.fade_time().seconds()))
                                 : "";
    table.Add({entry.concept_id(), entry.proficiency(), entry.lower(), entry.upper(),
               YesOrNo(mastered.faded()), CellUnlessEmpty(time)});
  }
  return table.Finish();
}

}  // namespace cogd
