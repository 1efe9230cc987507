#include <iostream>

#include <absl/status/status_macros.h>

#include "cli/client/client.h"
#include "cli/commands/import.h"
#include "cogd/v1/import.grpc.pb.h"

namespace cogd {

absl::Status PrintImports(const ClientOptions& options) {
  TableWriter table(std::cout, options.format,
                    {"import_id", "state", "accepted", "created_at", "source"});
  const auto add_imports = [&](const v1::ListImportsResponse& page) {
    for (const v1::Import& each : page.imports()) {
      table.Add({each.import_id(), EnumText(v1::Import::State_Name(each.state()), "STATE_"),
                 each.accepted_count(), TimeText(each.create_time()), each.source()});
    }
  };
  ABSL_RETURN_IF_ERROR(
      Client(options.server)
          .ForEachPage(&v1::ImportService::Stub::ListImports, options.course_id, add_imports));
  return table.Finish();
}

absl::Status UndoImport(const ClientOptions& options, int64_t import_id) {
  v1::UndoImportRequest request;
  request.set_course_id(options.course_id);
  request.set_import_id(import_id);
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&v1::ImportService::Stub::UndoImport, request));
  if (reply.labels() == v1::UndoImportResponse::LABELS_KEPT) {
    std::cerr << "note: some of the import's concepts, prerequisites, labels or exercise records "
                 "stay, because they were changed or sent again later\n";
  }
  TableWriter table(std::cout, options.format, {"responses", "labels"});
  table.Add({reply.response_count(),
             EnumText(v1::UndoImportResponse::Labels_Name(reply.labels()), "LABELS_")});
  return table.Finish();
}

}  // namespace cogd
