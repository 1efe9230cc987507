#include "cli/client/stored_answers.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>

#include "cogd/v1/import.grpc.pb.h"
#include "cogd/v1/response.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {

absl::StatusOr<std::vector<std::string>> FindUnanswered(
    const Client& client, const std::string& course_id,
    const std::vector<std::string>& exercise_ids) {
  std::vector<std::string> unanswered;
  for (auto next = exercise_ids.begin(); next != exercise_ids.end();) {
    v1::FindUnansweredExercisesRequest request;
    request.set_course_id(course_id);
    for (; next != exercise_ids.end() && request.candidate_ids_size() < kMaxBatchRows; ++next) {
      request.add_candidate_ids(*next);
    }
    const auto reply = client.Call(&v1::ImportService::Stub::FindUnansweredExercises, request);
    if (absl::IsNotFound(reply.status())) return exercise_ids;
    ABSL_RETURN_IF_ERROR(reply.status());
    unanswered.insert(unanswered.end(), reply->exercise_ids().begin(), reply->exercise_ids().end());
  }
  return unanswered;
}

absl::Status RefuseOtherQuiz(const Client& client, const std::string& course_id,
                             CheckedResponses& responses) {
  constexpr int kMaxStudents = 200;
  std::set<std::string> event_ids;
  ABSL_RETURN_IF_ERROR(responses.ForEach([&](const CheckedResponse& each) {
    if (each.student < kMaxStudents) event_ids.insert(responses.EventOf(each).event_id);
    return absl::OkStatus();
  }));
  std::string exercise_id;
  const auto find_other = [&](const v1::ListResponsesResponse& page) {
    for (const v1::StoredResponse& stored : page.responses()) {
      const v1::Response& each = stored.response();
      if (responses.exercises().Find(each.exercise_id()) && !event_ids.contains(each.event_id())) {
        exercise_id = each.exercise_id();
      }
    }
  };
  for (int student = 0; student < std::min(responses.students().size(), kMaxStudents); ++student) {
    v1::ListResponsesRequest request;
    request.set_course_id(course_id);
    request.set_student_id(responses.students().ids()[student]);
    const absl::Status status =
        client.ForEachPageOf(&v1::ResponseService::Stub::ListResponses, request, find_other);
    if (absl::IsNotFound(status)) break;
    ABSL_RETURN_IF_ERROR(status);
    if (exercise_id.empty()) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        responses.file().rows().name(), ": the course has another answer of ",
        Quoted(request.student_id()), " to ", Quoted(exercise_id),
        ", so nothing was imported; if this is another quiz, name it as in --exercise-prefix "
        "quiz2/; if it is the same quiz, add --same-exercises, or after a regrade undo the earlier "
        "import"));
  }
  return absl::OkStatus();
}

}  // namespace cogd
