#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

#include "server/cache/live_tokens.h"
#include "storage/admin/tokens.h"

// Who may call what.
namespace cogd {

// The role that an RPC's options name. Nobody may call one that names none.
std::optional<storage::Role> RoleFor(const google::protobuf::MethodDescriptor& rpc);

// Returns the caller's grant if it allows the RPC on the course. Without a course, only the role is
// checked. Without `tokens`, every caller is an admin. A refusal never depends on stored data, so
// it does not reveal whether the course exists. `authorization` is the header of that name.
absl::StatusOr<std::shared_ptr<const storage::Grant>> Authorise(
    const LiveTokens* tokens, std::string_view authorization,
    const google::protobuf::MethodDescriptor& rpc, std::optional<std::string_view> course_id);

// For a request that asks for more than its RPC's options say. `what` is as in "this call".
absl::Status CheckRole(const storage::Grant& grant, storage::Role needed, std::string_view what);
bool Covers(const storage::Grant& grant, std::string_view course_id);

}  // namespace cogd
