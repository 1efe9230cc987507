#include <algorithm>
#include <string>
#include <vector>

#include "cogd/v1/token.pb.h"
#include "messages/response_messages.h"
#include "server/rpc/admission/access.h"
#include "server/rpc/services/handlers.h"
#include "server/rpc/services/page.h"

namespace cogd {
namespace {

constexpr int kMaxTokenGroups = 100;

bool MayManage(const storage::Grant& admin, const storage::Grant& grant) {
  if (!admin.course_ids) return true;
  return grant.course_ids && !grant.course_ids->empty() &&
         std::ranges::all_of(*grant.course_ids,
                             [&](const std::string& id) { return Covers(admin, id); });
}

absl::StatusOr<storage::Grant> GrantOf(const v1::CreateTokenRequest& request) {
  if (request.role() == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(request.role())) {
    return BadField("role", "must be ROLE_READ, ROLE_WRITE or ROLE_ADMIN");
  }
  if (request.all_courses() != request.course_ids().empty()) {
    return BadField("course_ids", "or all_courses must say what the token is for, and not both");
  }
  ABSL_RETURN_IF_ERROR(CheckIds("course_ids", request.course_ids()));
  const auto& groups = request.groups().group_ids();
  ABSL_RETURN_IF_ERROR(CheckRange("the number of groups", groups.size(),
                                  request.has_groups() ? 1 : 0, kMaxTokenGroups));
  ABSL_RETURN_IF_ERROR(CheckIds("groups.group_ids", groups));
  if (request.has_student_id()) {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", request.student_id()));
  }
  storage::Grant grant{.role = static_cast<storage::Role>(request.role() - 1),
                       .group_ids = {groups.begin(), groups.end()},
                       .student_id = request.student_id()};
  if (!request.all_courses())
    grant.course_ids.emplace(request.course_ids().begin(), request.course_ids().end());
  ABSL_ASSIGN_OR_RETURN(const AsOf expiry,
                        ToAsOf("expire_time", request.has_expire_time(), request.expire_time()));
  if (expiry) grant.expires_at = absl::FromUnixMicros(*expiry);
  return grant;
}

absl::StatusOr<std::vector<storage::Token>> TokensOf(Call& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::Token> tokens, storage::ListTokens(call.database()));
  std::erase_if(tokens,
                [&](const storage::Token& each) { return !MayManage(call.grant(), each.grant); });
  return tokens;
}

absl::Status Handle(Call& call, const v1::CreateTokenRequest& request,
                    v1::CreateTokenResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("name", request.name()));
  ABSL_ASSIGN_OR_RETURN(storage::Grant grant, GrantOf(request));
  if (!MayManage(call.grant(), grant)) {
    return absl::PermissionDeniedError("the new token would be for a course that yours is not for");
  }
  if (const std::optional<absl::Time>& own = call.grant().expires_at) {
    if (grant.expires_at > own)
      return absl::PermissionDeniedError("the new token would outlast yours");
    grant.expires_at = grant.expires_at.value_or(*own);
  }
  ABSL_ASSIGN_OR_RETURN(const storage::IssuedToken token,
                        storage::CreateToken(call.database(), request.name(), grant));
  LiveTokens::WaitForServers();
  reply.set_token_id(token.id);
  reply.set_secret(token.secret);
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::ListTokensRequest& request,
                    v1::ListTokensResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ABSL_ASSIGN_OR_RETURN(std::vector<storage::Token> tokens, TokensOf(call));
  std::erase_if(tokens, [&](const storage::Token& each) { return each.id <= page.after().number; });
  reply.set_next_page_token(
      page.Cut(tokens, [](const storage::Token& last) { return Cursor{last.id}; }));
  for (const storage::Token& token : tokens) {
    v1::Token& message = *reply.add_tokens();
    DescribeGrant(token.grant, message);
    message.set_token_id(token.id);
    message.set_name(token.name);
    message.set_all_courses(!token.grant.course_ids);
    *message.mutable_create_time() = ToTimestamp(token.created_at);
    if (token.revoked_at) *message.mutable_revoke_time() = ToTimestamp(*token.revoked_at);
  }
  return absl::OkStatus();
}

absl::Status Handle(Call& call, const v1::RevokeTokenRequest& request,
                    v1::RevokeTokenResponse& /*reply*/) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<storage::Token> tokens, TokensOf(call));
  if (std::ranges::count(tokens, request.token_id(), &storage::Token::id) == 0) {
    return absl::NotFoundError(absl::StrCat("your courses have no token ", request.token_id()));
  }
  ABSL_RETURN_IF_ERROR(storage::RevokeToken(call.database(), request.token_id()));
  LiveTokens::WaitForServers();
  return absl::OkStatus();
}

}  // namespace

std::vector<Method> TokenMethods() {
  return {MethodFor<v1::CreateTokenRequest>(Handle), MethodFor<v1::ListTokensRequest>(Handle),
          MethodFor<v1::RevokeTokenRequest>(Handle)};
}

}  // namespace cogd
