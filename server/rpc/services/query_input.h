#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "messages/response_messages.h"
#include "queries/served_model.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"
#include "validation/errors.h"

namespace cogd {

inline constexpr int64_t kMaxSummaryEntries = 1'000'000;  // Students times concepts.

// Some stored students, and the model to read them with.
struct QueryInput : LiveView {
  storage::Course course;
  std::vector<StudentTurn> students;

  // A model must read attempts as it was trained to, so a new policy waits for the next model.
  ServedModel served() const {
    return {&model(), view->trained->attempt_policy, course.settings.mastery_threshold,
            course.settings.new_exercise_share, &course.settings.reporting};
  }

  // Other calls can have the student once the result is gone. This must outlive it.
  StudentTurn Take(size_t student) { return std::move(students[student]); }

  // Sets the model version and the watermark that a reply is based on.
  template <typename Reply>
  void SetVersions(Reply& reply) const {
    reply.set_model_version(view->model_version);
    reply.set_watermark(course.watermark);
    reply.set_catching_up(is_catching_up);
  }
};

// A version of 0 means the active model, whose exercises learn from every answer. No student may be
// named twice. They come from memory where they can, and stay there.
absl::StatusOr<QueryInput> ReadQueryInput(Call& call, const std::vector<std::string>& student_ids,
                                          int64_t model_version = 0);

// For a call that goes through many students once, and must not push the others out of memory.
absl::StatusOr<QueryInput> ScanQueryInput(Call& call, const std::vector<std::string>& student_ids);

// The same for all of a group. FAILED_PRECONDITION beyond kMaxSummaryEntries.
absl::StatusOr<QueryInput> ScanGroup(Call& call, const storage::Course& course,
                                     const std::vector<std::string>& student_ids);

// A model with its exercises as they were trained. Version 0 is the active one. FAILED_PRECONDITION
// if the course has no concepts.
absl::StatusOr<ModelCache::View> ViewWithModel(Call& call, const storage::Course& course,
                                               int64_t pinned_version);

// The request's start_time, which must not be after `at`.
template <typename Request>
absl::StatusOr<AsOf> StartTime(const Request& request, AsOf at) {
  ABSL_ASSIGN_OR_RETURN(const AsOf start,
                        ToAsOf("start_time", request.has_start_time(), request.start_time()));
  if (at && start > at) return BadField("start_time", "is after as_of_time");
  return start;
}

// Those of a group, or without one, all who have a response.
absl::StatusOr<std::vector<std::string>> StudentsOnPage(Call& call, int64_t course_key,
                                                        const std::string& group_id,
                                                        const Page& page);

// For questions about what training has found, on which the prior model has nothing to say.
absl::StatusOr<ModelCache::View> ReadTrainedView(Call& call);

// For a call without students, which may also be about a course that has no model.
absl::StatusOr<LiveView> ReadLiveView(Call& call, const storage::Course& course,
                                      int64_t model_version = 0);

// Reads the input for one student, who has no attempts if `student_id` is empty. Without a student,
// a loaded model serves while Postgres is down.
absl::StatusOr<QueryInput> ReadTestInput(Call& call, const std::string& student_id,
                                         int64_t model_version);

// Like ReadTestInput without a student, but returns nothing where that would need a query or fail.
std::optional<QueryInput> PeekTestInput(Call& call, int64_t model_version);

// Reads a request's answers. One whose event id is stored becomes that response. Without a
// student, this makes no query.
absl::StatusOr<SentAnswers> ReadAnswers(
    Call& call, const std::string& student_id,
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers, const QueryInput& input);

}  // namespace cogd
