#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "server/rpc/handlers.h"
#include "storage/responses.h"

namespace cogd {

// Some students' stored attempts, and the model to read them with.
struct Evidence {
  storage::LiveResponses stored;
  std::shared_ptr<const CourseView> view;
  const Model* model;

  const storage::CourseSettings& settings() const { return stored.course.settings; }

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

absl::StatusOr<std::vector<Response>> ToResponses(
    const google::protobuf::RepeatedPtrField<v1::Answer>& answers);

}  // namespace cogd
