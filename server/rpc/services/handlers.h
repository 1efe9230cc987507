#pragma once

#include <vector>

#include <absl/status/status_macros.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>

#include "cogd/v1/course.pb.h"
#include "cogd/v1/response.pb.h"
#include "messages/fields.h"
#include "server/rpc/calls/call.h"
#include "server/rpc/calls/method.h"
#include "storage/courses/courses.h"
#include "validation/checks.h"
#include "validation/errors.h"

// What the services share. Each handler validates, calls storage or the model, and converts. The
// lengths of a request's own lists have been checked before it was parsed, in request_scan.cc.
namespace cogd {

std::vector<Method> CourseMethods();
std::vector<Method> ResponseMethods();
std::vector<Method> ImportMethods();
std::vector<Method> ExerciseMethods();
std::vector<Method> DiagnosisMethods();
std::vector<Method> ExamMethods();
std::vector<Method> GroupMethods();
std::vector<Method> StudentMethods();
std::vector<Method> FeedMethods();
std::vector<Method> TrainingMethods();
std::vector<Method> PlatformMethods();
std::vector<Method> TokenMethods();

// An `import_id` of 0 stands for none.
absl::Status RecordResponses(Call& call, const v1::RecordResponsesRequest& request, int import_id,
                             v1::RecordResponsesResponse& reply);

template <typename Message>
void DescribeGrant(const storage::Grant& grant, Message& message) {
  message.set_role(ToProtoEnum<v1::Role>(grant.role));
  if (const auto& ids = grant.course_ids)
    message.mutable_course_ids()->Assign(ids->begin(), ids->end());
  message.mutable_group_ids()->Assign(grant.group_ids.begin(), grant.group_ids.end());
  message.set_student_id(grant.student_id);
  if (grant.expires_at) *message.mutable_expire_time() = ToTimestamp(*grant.expires_at);
}

// How the recorded masteries and standings compare with the course as it was when a call began.
struct FeedLag {
  storage::FeedProgress progress;
  bool is_behind = false;
  bool is_waiting = false;  // Then the handler must return OK, and is run again.
};

absl::StatusOr<FeedLag> AwaitFeed(Call& call, const storage::Course& course, absl::Duration limit);

// Says why the course has no model, from its latest jobs.
absl::Status NoModelError(storage::Database& database, const storage::Course& course);

}  // namespace cogd
