#include <algorithm>
#include <vector>

#include "cogd/v1/platform.pb.h"
#include "server/lti/signing.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/statements.h"

namespace cogd {
namespace {

absl::Status Handle(Call& call, const v1::GetSkippedStatementsRequest& /*request*/,
                    v1::GetSkippedStatementsResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_ASSIGN_OR_RETURN(const auto skipped, storage::ReadSkipped(call.database(), course.key));
  for (const storage::SkipTally& tally : skipped) {
    v1::SkippedStatements& message = *reply.add_skipped();
    DescribeSkipped(tally, message);
    *message.mutable_last_time() = ToTimestamp(tally.last_at);
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::UpdatePlatformRequest& request,
                    v1::UpdatePlatformResponse& reply) {
  if (call.grant().course_ids) {
    return absl::PermissionDeniedError(
        "the server will call the platform's addresses, so this needs a token for all courses");
  }
  const v1::Platform& settings = request.platform();
  ABSL_RETURN_IF_ERROR(lti::CheckPlatform(settings));
  ABSL_ASSIGN_OR_RETURN(lti::PlatformsByCourse known,
                        lti::ReadPlatforms(call.database(), call.course_id()));
  for (const lti::Platform& other : known[call.course_id()]) {
    if (other.settings.platform_id() != settings.platform_id() &&
        other.settings.issuer() == settings.issuer() &&
        other.settings.client_id() == settings.client_id()) {
      return absl::AlreadyExistsError(absl::StrCat("the platform \"", other.settings.platform_id(),
                                                   "\" has this issuer and client"));
    }
  }
  const lti::Platform platform{call.course_id(), settings, lti::NewPrivateKey()};
  ABSL_RETURN_IF_ERROR(storage::WriteRegistration(
      call.database(), {platform.course_id, settings.platform_id(), settings.SerializeAsString(),
                        platform.private_key}));
  LiveTokens::WaitForServers();
  reply.set_login_url(platform.UrlOf("login"));
  reply.set_launch_url(platform.UrlOf("launch"));
  reply.set_keys_url(platform.UrlOf("keys"));
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::GetPlatformsRequest& /*request*/,
                    v1::GetPlatformsResponse& reply) {
  ABSL_RETURN_IF_ERROR(call.FindCourse().status());
  ABSL_ASSIGN_OR_RETURN(lti::PlatformsByCourse known,
                        lti::ReadPlatforms(call.database(), call.course_id()));
  for (const lti::Platform& each : known[call.course_id()]) *reply.add_platforms() = each.settings;
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::DeletePlatformRequest& request,
                    v1::DeletePlatformResponse& /*reply*/) {
  ABSL_RETURN_IF_ERROR(CheckId("platform_id", request.platform_id()));
  ABSL_ASSIGN_OR_RETURN(const storage::Course course, call.FindCourse());
  ABSL_RETURN_IF_ERROR(
      storage::DeleteRegistration(call.database(), course.key, request.platform_id()));
  LiveTokens::WaitForServers();
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> PlatformMethods() {
  return {MethodFor<v1::RecordStatementsRequest>(RecordStatements),
          MethodFor<v1::GetSkippedStatementsRequest>(Handle),
          MethodFor<v1::UpdatePlatformRequest>(Handle), MethodFor<v1::GetPlatformsRequest>(Handle),
          MethodFor<v1::DeletePlatformRequest>(Handle)};
}

}  // namespace cogd
