#include "server/feed/served_students.h"

#include <absl/status/status_macros.h>

namespace cogd {

absl::StatusOr<storage::SeeStudent> ServedStudents(storage::Database& database, ModelCache& models,
                                                   const storage::Course& course) {
  ABSL_ASSIGN_OR_RETURN(const ModelCache::View view, models.Get(database, course, 0));
  if (!view->model || view->catalog.tree.node_count() == 0) return storage::SeeStudent();
  return [view, threshold = course.settings.mastery_threshold](
             std::string_view /*student_id*/, std::span<Response> attempts,
             std::span<const MasteryRecord> recorded) {
    return Student(*view->model, attempts, {view->trained->attempt_policy, threshold, recorded});
  };
}

absl::StatusOr<storage::Handover> PrepareHandover(storage::Database& database, ModelCache& models,
                                                  std::string_view course_id) {
  return storage::Handover::Prepare(database, course_id, [&](const storage::Course& course) {
    return ServedStudents(database, models, course);
  });
}

}  // namespace cogd
