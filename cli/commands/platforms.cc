#include "cli/commands/platforms.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <span>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cli/client/client.h"
#include "cli/tables/disk_file.h"
#include "cogd/v1/import.grpc.pb.h"
#include "cogd/v1/platform.grpc.pb.h"
#include "validation/checks.h"
#include "xapi/split.h"

namespace cogd {
namespace {

using Platforms = v1::PlatformService::Stub;

std::string CauseText(v1::SkippedStatements::Cause cause) {
  return EnumText(v1::SkippedStatements::Cause_Name(cause), "CAUSE_");
}

// Takes the next batch off `statements`.
std::string NextBatch(std::span<const std::string_view>& statements) {
  constexpr size_t kBatchBytes = 4 << 20;
  size_t count = 0;
  for (size_t bytes = 0;
       count < std::min<size_t>(statements.size(), kMaxBatchRows) && bytes < kBatchBytes; ++count) {
    bytes += statements[count].size();
  }
  const std::string batch = absl::StrJoin(statements.first(count), ",");
  statements = statements.subspan(count);
  return absl::StrCat("[", batch, "]");
}

struct StatementTotals {
  int64_t accepted = 0;
  int64_t duplicate = 0;
  int64_t voided = 0;
  int64_t skipped = 0;
  std::map<v1::SkippedStatements::Cause, v1::SkippedStatements> by_cause;

  void Add(const v1::RecordStatementsResponse& reply) {
    accepted += reply.accepted_count();
    duplicate += reply.duplicate_count();
    voided += reply.voided_count();
    for (const v1::SkippedStatements& each : reply.skipped()) {
      skipped += each.count();
      const auto [known, is_new] = by_cause.emplace(each.cause(), each);
      if (!is_new) known->second.set_count(known->second.count() + each.count());
    }
  }
};

absl::StatusOr<std::string> ReadStatementFile(const std::string& path) {
  constexpr int64_t kMaxBytes = int64_t{1} << 30;
  ABSL_ASSIGN_OR_RETURN(const DiskFile file, DiskFile::Open(path));
  if (file.size() > kMaxBytes)
    return absl::InvalidArgumentError(path + " is larger than 1 GB; split it");
  std::string text;
  ABSL_RETURN_IF_ERROR(file.Read(0, file.size(), text));
  return text;
}

}  // namespace

absl::Status ImportStatements(const ClientOptions& options, const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(std::string text, ReadStatementFile(path));
  const auto statements = xapi::SplitStatements(text);
  if (!statements.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path, " ", statements.status().message()));
  }
  const Client client(options.server);
  v1::CreateImportRequest start;
  start.set_course_id(options.course_id);
  start.set_source(std::filesystem::path(path).filename().string());
  start.set_overlap(v1::OVERLAP_COPIES);
  ABSL_ASSIGN_OR_RETURN(const auto started,
                        client.Call(&v1::ImportService::Stub::CreateImport, start));
  v1::RecordStatementsRequest request;
  request.set_course_id(options.course_id);
  request.set_import_id(static_cast<int>(started.import_id()));
  StatementTotals totals;
  for (std::span<const std::string_view> rest = *statements; !rest.empty();) {
    request.set_statements(NextBatch(rest));
    ABSL_ASSIGN_OR_RETURN(const auto reply, client.Call(&Platforms::RecordStatements, request));
    totals.Add(reply);
  }
  v1::FinishImportRequest finish;
  finish.set_course_id(options.course_id);
  finish.set_import_id(started.import_id());
  finish.set_accepted_count(totals.accepted);
  ABSL_RETURN_IF_ERROR(client.Call(&v1::ImportService::Stub::FinishImport, finish).status());
  if (const auto invalid = totals.by_cause.find(v1::SkippedStatements::CAUSE_INVALID);
      invalid != totals.by_cause.end() && invalid->second.count() == std::ssize(*statements)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " has no valid statement: ", invalid->second.examples(0),
                     "; an array must hold statements, and not arrays or pages of them"));
  }
  for (const auto& [cause, each] : totals.by_cause) {
    std::cerr << "note: " << each.count() << " skipped as " << CauseText(cause)
              << "; see `cogd statements skipped`\n";
  }
  TableWriter table(std::cout, options.format,
                    {"import_id", "accepted", "duplicate", "voided", "skipped"});
  table.Add(
      {started.import_id(), totals.accepted, totals.duplicate, totals.voided, totals.skipped});
  return table.Finish();
}

absl::Status PrintSkippedStatements(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(
      const auto reply,
      Client(options.server).Get(&Platforms::GetSkippedStatements, options.course_id));
  TableWriter table(std::cout, options.format, {"cause", "statements", "last_at", "examples"});
  for (const v1::SkippedStatements& each : reply.skipped()) {
    table.Add({CauseText(each.cause()), each.count(), TimeText(each.last_time()),
               absl::StrJoin(each.examples(), "; ")});
  }
  return table.Finish();
}

absl::Status RegisterPlatform(const ClientOptions& options, const PlatformSettings& settings) {
  v1::UpdatePlatformRequest request;
  request.set_course_id(options.course_id);
  v1::Platform& platform = *request.mutable_platform();
  platform.set_platform_id(settings.platform_id);
  platform.set_issuer(settings.issuer);
  platform.set_client_id(settings.client_id);
  platform.set_auth_url(settings.auth_url);
  platform.set_keys_url(settings.keys_url);
  platform.set_token_url(settings.token_url);
  platform.set_tool_url(settings.tool_url);
  v1::Platform::StudentKey key{};
  if (v1::Platform::StudentKey_Parse("STUDENT_KEY_" + absl::AsciiStrToUpper(settings.student_key),
                                     &key)) {
    platform.set_student_key(key);
  }
  ABSL_RETURN_IF_ERROR(
      CopyIds("--deployment-id", settings.deployment_ids, *platform.mutable_deployment_ids()));
  ABSL_RETURN_IF_ERROR(
      CopyIds("--frame-origin", settings.frame_origins, *platform.mutable_frame_origins()));
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Call(&Platforms::UpdatePlatform, request));
  TableWriter table(std::cout, options.format, {"login_url", "launch_url", "keys_url"});
  table.Add({reply.login_url(), reply.launch_url(), reply.keys_url()});
  return table.Finish();
}

absl::Status PrintPlatforms(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const auto reply,
                        Client(options.server).Get(&Platforms::GetPlatforms, options.course_id));
  TableWriter table(std::cout, options.format,
                    {"platform_id", "issuer", "client_id", "deployment_ids", "student_key",
                     "auth_url", "keys_url", "token_url", "tool_url", "frame_origins"});
  for (const v1::Platform& each : reply.platforms()) {
    table.Add({each.platform_id(), each.issuer(), each.client_id(),
               absl::StrJoin(each.deployment_ids(), ";"),
               EnumText(v1::Platform::StudentKey_Name(each.student_key()), "STUDENT_KEY_"),
               each.auth_url(), each.keys_url(), each.token_url(), each.tool_url(),
               absl::StrJoin(each.frame_origins(), ";")});
  }
  return table.Finish();
}

absl::Status DeletePlatform(const ClientOptions& options, const std::string& platform_id) {
  v1::DeletePlatformRequest request;
  request.set_course_id(options.course_id);
  request.set_platform_id(platform_id);
  return Client(options.server).Call(&Platforms::DeletePlatform, request).status();
}

}  // namespace cogd
