#include "server/rpc/admission/access.h"

#include <algorithm>
#include <string>

#include <absl/base/no_destructor.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cogd/v1/options.pb.h"

namespace cogd {
namespace {

using GrantPointer = std::shared_ptr<const storage::Grant>;

absl::StatusOr<GrantPointer> Authenticate(const LiveTokens& tokens, std::string_view value) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(value, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token; send \"authorization: Bearer TOKEN\", or use --token");
  }
  GrantPointer grant = tokens.Find(absl::StripAsciiWhitespace(value.substr(kScheme.size())));
  if (grant == nullptr)
    return absl::UnauthenticatedError("the token is unknown or revoked, or has expired");
  return grant;
}

}  // namespace

std::optional<storage::Role> RoleFor(const google::protobuf::MethodDescriptor& rpc) {
  switch (rpc.options().GetExtension(v1::rules).role()) {
    case v1::MethodRules::ROLE_READ:
      return storage::Role::kRead;
    case v1::MethodRules::ROLE_WRITE:
      return storage::Role::kWrite;
    case v1::MethodRules::ROLE_ADMIN:
      return storage::Role::kAdmin;
    default:
      return std::nullopt;
  }
}

absl::StatusOr<GrantPointer> Authorise(const LiveTokens* tokens, std::string_view authorization,
                                       const google::protobuf::MethodDescriptor& rpc,
                                       std::optional<std::string_view> course_id) {
  const std::optional<storage::Role> needed = RoleFor(rpc);
  if (!needed) return absl::PermissionDeniedError("no role may make this call");
  if (tokens == nullptr) {
    static const absl::NoDestructor<GrantPointer> everything(
        std::make_shared<storage::Grant>(storage::Role::kAdmin));
    return *everything;
  }
  ABSL_ASSIGN_OR_RETURN(GrantPointer grant, Authenticate(*tokens, authorization));
  if (course_id && !Covers(*grant, *course_id)) {
    return absl::PermissionDeniedError("the token is not for this course");
  }
  ABSL_RETURN_IF_ERROR(CheckRole(*grant, *needed, "this call"));
  if (grant->is_limited() &&
      rpc.options().GetExtension(v1::rules).scope() != v1::MethodRules::SCOPE_COVERED) {
    return absl::PermissionDeniedError("a token for groups or a student may not make this call");
  }
  return grant;
}

absl::Status CheckRole(const storage::Grant& grant, storage::Role needed, std::string_view what) {
  if (grant.role >= needed) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(what, " needs the role ", NameOf(needed),
                                                  ", and the token has ", NameOf(grant.role)));
}

bool Covers(const storage::Grant& grant, std::string_view course_id) {
  return !grant.course_ids || std::ranges::count(*grant.course_ids, course_id) > 0;
}

}  // namespace cogd
