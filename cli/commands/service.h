#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/commands/open_database.h"
#include "cli/output/table_writer.h"
#include "server/http/http_server.h"
#include "server/monitoring/log.h"
#include "server/rpc/calls/server.h"
#include "server/worker/worker.h"

// The subcommands that work on the database itself.
namespace cogd {

inline constexpr const char* kDefaultMetricsAddress = "127.0.0.1:9464";

struct ServeOptions {
  DatabaseChoice database;
  ServerOptions server;
  HttpOptions http;  // Without an address, there is no HTTP port.
  WorkerOptions worker;
  std::string encoder_folder;
  bool without_worker = false;
  // If it is empty, a server uses the default address if that is free.
  std::string metrics_address;
  LogFormat log_format = LogFormat::kText;
};

// Both run until SIGINT or SIGTERM.
absl::Status Serve(const ServeOptions& options);
absl::Status Work(const ServeOptions& options);

absl::Status PrintOpenApi();

struct TokenOptions {
  DatabaseChoice database;
  std::string name;
  std::string role;
  std::vector<std::string> course_ids;
  bool has_all_courses = false;
  std::vector<std::string> group_ids;
  std::optional<std::string> student_id;
  absl::Duration lifetime = absl::InfiniteDuration();
  int64_t token_id = 0;
  Format format = Format::kTable;
};

absl::Status CreateToken(const TokenOptions& options);
absl::Status PrintTokens(const TokenOptions& options);
absl::Status RevokeToken(const TokenOptions& options);

absl::Status MigrateDatabase(const DatabaseChoice& choice, bool distributes);
absl::Status BackUpDatabase(const DatabaseChoice& choice, const std::string& path);
absl::Status RestoreDatabase(const DatabaseChoice& choice, const std::string& path);

}  // namespace cogd
