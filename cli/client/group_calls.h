#pragma once

#include <string>

#include "cli/client/client.h"
#include "cogd/v1/group.grpc.pb.h"
#include "validation/checks.h"

namespace cogd {

// Makes a call about the group that `--group` names.
template <typename Request, typename Reply>
absl::StatusOr<Reply> CallOnGroup(const Client& client,
                                  UnaryMethod<v1::GroupService::Stub, Request, Reply> method,
                                  const std::string& course_id, const std::string& group_id,
                                  Request request = {}) {
  ABSL_RETURN_IF_ERROR(CheckId("--group", group_id));
  request.set_course_id(course_id);
  request.set_group_id(group_id);
  return client.Call(method, request);
}

inline absl::StatusOr<v1::GetGroupSummaryResponse> FetchGroupSummary(const Client& client,
                                                                     const std::string& course_id,
                                                                     const std::string& group_id,
                                                                     AsOf since, AsOf at) {
  if (at && since > at) return absl::InvalidArgumentError("--since is after --at");
  v1::GetGroupSummaryRequest request;
  if (since) SetTime(*since, *request.mutable_start_time());
  if (at) SetTime(*at, *request.mutable_as_of_time());
  return CallOnGroup(client, &v1::GroupService::Stub::GetGroupSummary, course_id, group_id,
                     request);
}

}  // namespace cogd
