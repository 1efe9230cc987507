#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/commands/commands.h"

// The subcommands of `cogd statements` and `cogd platforms`.
namespace cogd {

absl::Status ImportStatements(const ClientOptions& options, const std::string& path);
absl::Status PrintSkippedStatements(const ClientOptions& options);

// As in platform.proto.
struct PlatformSettings {
  std::string platform_id;
  std::string issuer;
  std::string client_id;
  std::vector<std::string> deployment_ids;
  std::string auth_url;
  std::string keys_url;
  std::string token_url;
  std::string tool_url;
  std::string student_key;
  std::vector<std::string> frame_origins;
};

absl::Status RegisterPlatform(const ClientOptions& options, const PlatformSettings& settings);
absl::Status PrintPlatforms(const ClientOptions& options);
absl::Status DeletePlatform(const ClientOptions& options, const std::string& platform_id);

}  // namespace cogd
