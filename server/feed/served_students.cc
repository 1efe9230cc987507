#include "server/feed/served_students.h"

#include <optional>

#include <absl/status/status_macros.h>

namespace cogd {

bool CanJudgeStudents(const CourseView& view) {
  return view.model && view.catalog.tree.node_count() > 0;
}

storage::SeeStudent ServedStudents(const std::shared_ptr<LiveReader>& reader,
                                   const storage::Course& course) {
  return [reader, served = reader->Prepare(course), threshold = course.settings.mastery_threshold](
             std::string_view student_id, std::span<Response> attempts,
             std::span<const MasteryRecord> recorded) {
    reader->Recall(served, student_id, attempts);
    return Student(served.model(), attempts,
                   {served.view->trained->attempt_policy, threshold, recorded});
  };
}

absl::StatusOr<storage::Handover> PrepareHandover(storage::Database& database, ModelCache& models,
                                                  std::string_view course_id,
                                                  const storage::TrainingData* read,
                                                  const storage::Inheritance* inheritance) {
  // What a server gives one course by default.
  static constexpr int64_t kMaxLiveBytes = 512 << 20;
  const auto outgoing =
      [&database, &models, reader = std::shared_ptr<LiveReader>()](
          const storage::Course& course) mutable -> absl::StatusOr<storage::SeeStudent> {
    ABSL_ASSIGN_OR_RETURN(const ModelCache::View view, models.Get(database, course, 0));
    if (!CanJudgeStudents(*view)) return storage::SeeStudent();
    if (reader == nullptr || &reader->view() != view.get()) {
      reader = std::make_shared<LiveReader>(course, view, kMaxLiveBytes);
    }
    ABSL_RETURN_IF_ERROR(reader->ReadToEnd(database, course));
    if (const std::optional<storage::LiveFigures> figures = reader->Figures()) {
      ABSL_RETURN_IF_ERROR(SaveLiveFigures(database, course, view->model_version, *figures));
    }
    return ServedStudents(reader, course);
  };
  return storage::Handover::Prepare(database, course_id, outgoing, read, inheritance);
}

}  // namespace cogd
