#include "server/rpc/evidence.h"

#include <utility>

namespace cogd {
namespace {

absl::StatusOr<Evidence> WithModel(const Backend& backend, storage::LiveAttempts attempts,
                                   int64_t pinned_version) {
  ABSL_ASSIGN_OR_RETURN(const auto view, backend.models->Get(attempts.course, pinned_version));
  if (!view->model) return NoModelError(attempts.course);
  return Evidence{std::move(attempts), view, &*view->model};
}

absl::StatusOr<Attempt> ToAttempt(const v1::Answer& answer) {
  const double max_score = answer.has_max_score() ? answer.max_score() : 1;
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", answer.exercise_id()));
  ABSL_RETURN_IF_ERROR(CheckScore(answer.score(), max_score));
  if (!answer.has_score()) return BadField("score", "is missing");
  return Attempt{answer.exercise_id(), answer.score() / max_score};
}

}  // namespace

absl::StatusOr<Evidence> Gather(const Backend& backend, std::string_view course_id,
                                const std::vector<std::string>& student_ids) {
  ABSL_RETURN_IF_ERROR(CheckId("course_id", course_id));
  ABSL_ASSIGN_OR_RETURN(storage::LiveAttempts attempts,
                        storage::ReadAttempts(*backend.database, course_id, student_ids));
  return WithModel(backend, std::move(attempts), 0);
}

absl::StatusOr<Evidence> GatherForTest(const Backend& backend, std::string_view course_id,
                                       const std::string& student_id, int64_t model_version) {
  ABSL_RETURN_IF_ERROR(CheckId("course_id", course_id));
  if (model_version < 0) return BadField("model_version", "is negative");
  storage::LiveAttempts attempts;
  if (student_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(attempts.course, backend.recent_courses->Get(course_id));
    attempts.by_student.emplace_back();
  } else {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", student_id));
    ABSL_ASSIGN_OR_RETURN(attempts,
                          storage::ReadAttempts(*backend.database, course_id, {student_id}));
  }
  return WithModel(backend, std::move(attempts), model_version);
}

std::optional<Evidence> GatherFromMemory(const Backend& backend, std::string_view course_id,
                                         int64_t model_version) {
  std::optional<storage::Course> course = backend.recent_courses->Peek(course_id);
  if (!course || model_version < 0) return std::nullopt;
  const std::shared_ptr<const CourseView> view = backend.models->Peek(*course, model_version);
  if (view == nullptr || !view->model) return std::nullopt;
  return Evidence{{.course = *std::move(course), .by_student = {{}}}, view, &*view->model};
}

absl::StatusOr<std::vector<Attempt>> ToAttempts(
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers) {
  ABSL_RETURN_IF_ERROR(CheckCount("answers", answers.size(), kMaxBatchRows));
  std::vector<Attempt> attempts;
  attempts.reserve(answers.size());
  for (int i = 0; i < answers.size(); ++i) {
    absl::StatusOr<Attempt> attempt = ToAttempt(answers[i]);
    ABSL_RETURN_IF_ERROR(At("answers", i, attempt.status()));
    attempts.push_back(*std::move(attempt));
  }
  return attempts;
}

}  // namespace cogd
