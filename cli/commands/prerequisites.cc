#include <iostream>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/output/result_columns.h"
#include "cogd/v1/course.grpc.pb.h"

namespace cogd {

absl::Status PrintPrerequisites(const ClientOptions& options, bool contradicted_only) {
  TableWriter table(std::cout, options.format,
                    {"concept_id", "prerequisite_id", "verdict", "students", "concept_score",
                     "prerequisite_score", "correlation"});
  const auto add_checks = [&](const v1::ListPrerequisitesResponse& page) {
    for (const v1::PrerequisiteCheck& check : page.checks()) {
      const bool has_scores = check.has_correlation();
      table.Add({check.prerequisite().concept_id(), check.prerequisite().prerequisite_id(),
                 EnumText(v1::PrerequisiteCheck::Verdict_Name(check.verdict()), "VERDICT_"),
                 check.student_count(), CellIf(has_scores, check.concept_score()),
                 CellIf(has_scores, check.prerequisite_score()),
                 CellIf(has_scores, check.correlation())});
    }
  };
  v1::ListPrerequisitesRequest request;
  request.set_course_id(options.course_id);
  request.set_contradicted_only(contradicted_only);
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPageOf(&v1::CourseService::Stub::ListPrerequisites, request, add_checks));
  return table.Finish();
}

}  // namespace cogd
