#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "server/rpc/services/handlers.h"
#include "storage/responses/responses.h"

namespace cogd {

// Some students' stored attempts, and the model to read them with.
struct Evidence {
  storage::LiveResponses stored;
  std::shared_ptr<const CourseView> view;
  const Model* model;

  // A model must read attempts as it was trained to, so a new policy waits for the next model.
  storage::CourseSettings settings() const {
    storage::CourseSettings served = stored.course.settings;
    served.attempt_policy = view->trained->attempt_policy;
    return served;
  }

  // Sets the model version and the watermark that a reply is based on.
  template <typename Reply>
  void SetVersions(Reply& reply) const {
    reply.set_model_version(view->model_version);
    reply.set_watermark(stored.course.watermark);
  }
};

absl::StatusOr<Evidence> Gather(Call& call, const std::vector<std::string>& student_ids);

// Gathers the evidence for one student, who has no attempts if `student_id` is empty. A version of
// 0 means the active model. Without a student, a loaded model serves while Postgres is down.
absl::StatusOr<Evidence> GatherForTest(Call& call, const std::string& student_id,
                                       int64_t model_version);

// Like GatherForTest without a student, but returns nothing where that would wait or fail.
std::optional<Evidence> GatherFromMemory(Call& call, int64_t model_version);

struct SentAnswers {
  std::vector<Response> attempts;
  bool have_event_ids = false;
};

// Reads a request's answers. One whose event id is stored becomes that response, which leaves the
// evidence. Without a student, this makes no query.
absl::StatusOr<SentAnswers> ReadAnswers(
    Call& call, const std::string& student_id,
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers, Evidence& evidence);

}  // namespace cogd
