#include "storage/admin/tokens.h"

#include <iostream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "cli/commands/service.h"
#include "cli/output/result_columns.h"
#include "server/cache/live_tokens.h"
#include "storage/postgres/migrate.h"
#include "validation/checks.h"

namespace cogd {
namespace {

absl::Status WithTokens(const DatabaseChoice& choice,
                        absl::FunctionRef<absl::Status(storage::Database&)> work) {
  ABSL_ASSIGN_OR_RETURN(const OpenDatabase open, Open(choice, FolderUse::kExisting));
  storage::Database database(open.url);
  ABSL_ASSIGN_OR_RETURN(const bool has_schema, storage::HasSchema(database));
  if (!has_schema) {
    return absl::NotFoundError(
        "no server has used this database; check its address, or run `cogd migrate` first");
  }
  ABSL_RETURN_IF_ERROR(open.Migrate(choice.lock_patience));
  return work(database);
}

}  // namespace

absl::Status CreateToken(const TokenOptions& options) {
  if (options.course_ids.empty() && !options.has_all_courses) {
    return absl::InvalidArgumentError("say what the token is for, with --course or --all-courses");
  }
  ABSL_RETURN_IF_ERROR(CheckIdIfAny("--name", options.name));
  for (const std::string& id : options.course_ids) ABSL_RETURN_IF_ERROR(CheckId("--course", id));
  for (const std::string& id : options.group_ids) ABSL_RETURN_IF_ERROR(CheckId("--group", id));
  if (options.student_id) {
    ABSL_RETURN_IF_ERROR(CheckId("--student", *options.student_id));
  }
  storage::Grant grant{.role = storage::RoleNamed(options.role),
                       .group_ids = options.group_ids,
                       .student_id = options.student_id.value_or("")};
  if (options.lifetime != absl::InfiniteDuration())
    grant.expires_at = absl::Now() + options.lifetime;
  if (!options.has_all_courses) grant.course_ids = options.course_ids;
  return WithTokens(options.database, [&](storage::Database& database) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const storage::IssuedToken token,
                          storage::CreateToken(database, options.name, grant));
    LiveTokens::WaitForServers();
    // By default only the secret is printed, so that a shell can capture it.
    if (options.format == Format::kTable) {
      std::cerr << "This is token " << token.id << ". It is shown only once.\n";
      return (std::cout << token.secret << '\n').flush()
                 ? absl::OkStatus()
                 : absl::DataLossError("cannot write the token");
    }
    TableWriter table(std::cout, options.format, {"token_id", "token"});
    table.Add({token.id, token.secret});
    return table.Finish();
  });
}

absl::Status PrintTokens(const TokenOptions& options) {
  return WithTokens(options.database, [&](storage::Database& database) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<storage::Token> tokens, storage::ListTokens(database));
    TableWriter table(std::cout, options.format,
                      {"token_id", "name", "role", "all_courses", "course_id", "created_at",
                       "revoked_at", "group_ids", "student_id", "expires_at"});
    for (const storage::Token& token : tokens) {
      for (const std::string& course_id :
           token.grant.course_ids.value_or(std::vector<std::string>(1))) {
        table.Add({token.id, token.name, NameOf(token.grant.role), YesOrNo(!token.grant.course_ids),
                   course_id, TimeText(token.created_at),
                   token.revoked_at ? TimeText(*token.revoked_at) : "",
                   absl::StrJoin(token.grant.group_ids, ";"), token.grant.student_id,
                   token.grant.expires_at ? TimeText(*token.grant.expires_at) : ""});
      }
    }
    return table.Finish();
  });
}

absl::Status RevokeToken(const TokenOptions& options) {
  return WithTokens(options.database, [&](storage::Database& database) -> absl::Status {
    ABSL_RETURN_IF_ERROR(storage::RevokeToken(database, options.token_id));
    LiveTokens::WaitForServers();
    return absl::OkStatus();
  });
}

}  // namespace cogd
