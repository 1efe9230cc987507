#include <string>
#include <vector>

#include "cogd/v1/import.pb.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "server/rpc/services/uploads.h"
#include "storage/imports/imports.h"
#include "storage/imports/undo.h"

namespace cogd {
namespace {

absl::Status Handle(Call& call, const v1::CreateImportRequest& request,
                    v1::CreateImportResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckText("source", request.source(), kMaxImportSourceBytes));
  if (!v1::Overlap_IsValid(request.overlap()))
    return BadField("overlap", "is not one that cogd knows");
  ABSL_ASSIGN_OR_RETURN(
      const int64_t id,
      storage::CreateImport(call.database(), request.course_id(),
                            {request.source(), static_cast<storage::Overlap>(request.overlap())}));
  reply.set_import_id(id);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::FinishImportRequest& request,
                    v1::FinishImportResponse& /*reply*/) {
  if (request.accepted_count() < 0) return BadField("accepted_count", "is negative");
  return storage::FinishImport(call.database(), request.course_id(), request.import_id(),
                               request.accepted_count());
}

absl::Status Handle(Call& call, const v1::ListImportsRequest& request,
                    v1::ListImportsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      std::vector<storage::Import> imports,
      storage::ListImports(call.database(), course.key, page.before(), page.fetch_limit()));
  reply.set_next_page_token(
      page.Cut(imports, [](const storage::Import& last) { return Cursor{last.id}; }));
  for (const storage::Import& each : imports) {
    v1::Import& message = *reply.add_imports();
    message.set_import_id(each.id);
    message.set_state(static_cast<v1::Import::State>(each.state));
    message.set_source(each.source);
    *message.mutable_create_time() = ToTimestamp(each.created_at);
    message.set_accepted_count(each.accepted_count);
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UndoImportRequest& request,
                    v1::UndoImportResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(
      const storage::Undoing undoing,
      storage::UndoImport(call.database(), request.course_id(), request.import_id()));
  reply.set_response_count(undoing.response_count);
  reply.set_labels(static_cast<v1::UndoImportResponse::Labels>(undoing.catalog));
  reply.set_watermark(undoing.watermark);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::FindUnansweredExercisesRequest& request,
                    v1::FindUnansweredExercisesResponse& reply) {
  const auto& candidates = request.candidate_ids();
  ABSL_RETURN_IF_ERROR(CheckIds("candidate_ids", candidates));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<std::string> ids,
      storage::FindUnanswered(call.database(), course.key, {candidates.begin(), candidates.end()}));
  reply.mutable_exercise_ids()->Assign(ids.begin(), ids.end());
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> ImportMethods() {
  Method preview = MethodFor<v1::PreviewFileRequest>(PreviewUpload);
  Method upload = MethodFor<v1::ImportFileRequest>(ImportUpload);
  preview.is_upload = upload.is_upload = true;
  return {preview,
          upload,
          MethodFor<v1::CreateImportRequest>(Handle),
          MethodFor<v1::FinishImportRequest>(Handle),
          MethodFor<v1::ListImportsRequest>(Handle),
          MethodFor<v1::UndoImportRequest>(Handle),
          MethodFor<v1::FindUnansweredExercisesRequest>(Handle)};
}

}  // namespace cogd
