#include "server/rpc/services/query_input.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "messages/response_messages.h"

namespace cogd {
namespace {

absl::StatusOr<ModelCache::View> ViewWithModel(Call& call, const storage::Course& course,
                                               int64_t pinned_version) {
  if (pinned_version < 0) return BadField("model_version", "is negative");
  ABSL_ASSIGN_OR_RETURN(auto view, call.ViewOf(course, pinned_version));
  if (!view->model || view->catalog.tree.node_count() == 0) {
    return WithReason("NO_MODEL",
                      absl::FailedPreconditionError(absl::StrCat(
                          "course \"", course.id,
                          "\" has no concepts; send them with UpdateConceptTree or `cogd import "
                          "--concepts`")));
  }
  return view;
}

absl::StatusOr<QueryInput> WithModel(Call& call, storage::LiveResponses stored,
                                     std::span<const std::string> student_ids,
                                     int64_t pinned_version) {
  ABSL_ASSIGN_OR_RETURN(const auto view, ViewWithModel(call, stored.course, pinned_version));
  if (pinned_version != 0) return QueryInput{{view}, std::move(stored)};
  const std::shared_ptr<LiveReader> reader = call.backend().live.ReaderOf(stored.course, view);
  ABSL_RETURN_IF_ERROR(reader->CatchUp(call.database(), stored.course));
  LiveView live = reader->Prepare(stored.course, student_ids, stored.by_student);
  return QueryInput{std::move(live), std::move(stored)};
}

// Only a frozen model can do with an old row, since others' answers change the active one.
absl::StatusOr<QueryInput> WithoutStudent(Call& call, int64_t pinned_version) {
  ABSL_ASSIGN_OR_RETURN(storage::Course course,
                        pinned_version == 0
                            ? call.FindCourse()
                            : call.backend().recent_courses.Get(call.database(), call.course_id()));
  return WithModel(call, {.course = std::move(course), .by_student = {{}}}, {}, pinned_version);
}

}  // namespace

absl::StatusOr<QueryInput> ReadQueryInput(Call& call, const std::vector<std::string>& student_ids,
                                          int64_t model_version) {
  ABSL_ASSIGN_OR_RETURN(
      storage::LiveResponses stored,
      storage::ReadLiveResponses(call.database(), call.course_id(), student_ids, model_version));
  return WithModel(call, std::move(stored), student_ids, model_version);
}

absl::StatusOr<ModelCache::View> ReadTrainedView(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(auto view, ViewWithModel(call, course, 0));
  if (view->model_version == 0) return NoModelError(call.database(), course);
  return view;
}

absl::StatusOr<LiveView> ReadLiveView(Call& call, const storage::Course& course) {
  ABSL_ASSIGN_OR_RETURN(const auto view, call.ViewOf(course));
  if (!view->model) return LiveView{view};
  const std::shared_ptr<LiveReader> reader = call.backend().live.ReaderOf(course, view);
  ABSL_RETURN_IF_ERROR(reader->CatchUp(call.database(), course));
  return reader->Prepare(course);
}

absl::StatusOr<QueryInput> ReadTestInput(Call& call, const std::string& student_id,
                                         int64_t model_version) {
  if (student_id.empty()) {
    absl::StatusOr<QueryInput> input = WithoutStudent(call, model_version);
    if (!absl::IsUnavailable(input.status())) return input;
    const auto recalled = call.backend().models.Recall(call.course_id(), model_version);
    if (!recalled) return input;
    const auto& [course, view] = *recalled;
    if (!view->model) return input;
    return QueryInput{model_version == 0
                          ? call.backend().live.ReaderOf(course, view)->Prepare(course)
                          : LiveView{view},
                      {.course = course, .by_student = {{}}}};
  }
  ABSL_RETURN_IF_ERROR(CheckId("student_id", student_id));
  return ReadQueryInput(call, {student_id}, model_version);
}

std::optional<QueryInput> PeekTestInput(Call& call, int64_t model_version) {
  if (model_version <= 0) return std::nullopt;
  std::optional<storage::Course> course = call.backend().recent_courses.Peek(call.course_id());
  if (!course) return std::nullopt;
  const std::shared_ptr<const CourseView> view = call.backend().models.Peek(*course, model_version);
  if (view == nullptr || !view->model || view->catalog.tree.node_count() == 0) return std::nullopt;
  return QueryInput{{view}, {.course = *std::move(course), .by_student = {{}}}};
}

absl::StatusOr<SentAnswers> ReadAnswers(
    Call& call, const std::string& student_id,
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers, QueryInput& input) {
  std::vector<Response> attempts;
  std::vector<std::string> event_ids;
  attempts.reserve(answers.size());
  for (int i = 0; i < answers.size(); ++i) {
    absl::StatusOr<Response> attempt = FromProto(answers[i]);
    ABSL_RETURN_IF_ERROR(At("answers", i, attempt.status()));
    attempts.push_back(*std::move(attempt));
    if (!answers[i].event_id().empty()) event_ids.push_back(answers[i].event_id());
  }
  if (event_ids.empty()) return SentAnswers{std::move(attempts)};
  std::map<std::string, StoredEvent> recorded;
  if (!student_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(recorded, storage::ReadByEventId(call.database(), input.stored.course.key,
                                                           student_id, event_ids));
  }
  SentAnswers sent{.have_event_ids = true};
  std::vector<Response>& stored = input.stored.by_student.front();
  std::set<std::string_view> seen;
  for (int i = 0; i < answers.size(); ++i) {
    const std::string& id = answers[i].event_id();
    if (!id.empty() && !seen.insert(id).second) continue;
    const auto found = recorded.find(id);
    if (found == recorded.end()) {
      sent.attempts.push_back(std::move(attempts[i]));
    } else if (!found->second.is_voided) {
      // It stays among the sent ones, which are what a test counts as its own.
      const auto copy =
          std::ranges::find(stored, sent.attempts.emplace_back(found->second.event.response));
      if (copy == stored.end()) continue;
      sent.attempts.back().then = copy->then;
      stored.erase(copy);
    }
  }
  return sent;
}

}  // namespace cogd
