#include <iostream>
#include <string>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/commands/results.h"
#include "cogd/v1/diagnosis.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {

absl::Status PrintSnapshots(const ClientOptions& options, int64_t model_version,
                            const std::string& student_id) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--student", student_id));
  ColumnNames columns = ProficiencyColumns();
  columns.insert(columns.end(), {"model_version", "watermark", "created_at"});
  TableWriter table(std::cout, options.format, columns);
  const auto add_snapshots = [&](const v1::ListProficiencySnapshotsResponse& page) {
    for (const v1::ProficiencySnapshot& snapshot : page.snapshots()) {
      const std::string time = TimeText(snapshot.create_time());
      for (const v1::ConceptProficiency& entry : snapshot.concepts()) {
        AddProficiency(table, snapshot.student_id(), entry,
                       {snapshot.model_version(), snapshot.watermark(), time});
      }
    }
  };
  v1::ListProficiencySnapshotsRequest request;
  request.set_course_id(options.course_id);
  request.set_model_version(model_version);
  request.set_student_id(student_id);
  ABSL_RETURN_IF_ERROR(Client(options.server)
                           .ForEachPageOf(&v1::DiagnosisService::Stub::ListProficiencySnapshots,
                                          request, add_snapshots));
  return table.Finish();
}

}  // namespace cogd
