#include <cstdint>
#include <string>

#include "cli/commands/service.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"

namespace cogd {
namespace {

void AddDatabase(CLI::App& command, DatabaseChoice& database) {
  CLI::Option* folder = AddText(command, "--data-dir", database.data_folder, "DIR",
                                "Where the embedded Postgres keeps its data");
  AddText(command, "--database-url", database.url, "URL", "Use this Postgres instead")
      ->excludes(folder->capture_default_str());
}

void AddMegabytes(CLI::App& command, const char* flag, int64_t& bytes, const std::string& purpose) {
  command
      .add_option_function<int>(
          flag, [&bytes](int megabytes) { bytes = int64_t{megabytes} << 20; }, purpose)
      ->default_str(bytes > 0 ? std::to_string(bytes >> 20) : "")
      ->check(CLI::Range(1, 1 << 24));
}

// The flags that a server and a worker share.
void AddProcess(CLI::App& command, ServeOptions& options) {
  AddText(command, "--metrics-listen", options.metrics_address, "HOST:PORT",
          "Where to serve /metrics");
  const auto choose = [&options](const std::string& name) {
    options.log_format = name == "json" ? LogFormat::kJson : LogFormat::kText;
  };
  command.add_option_function<std::string>("--log-format", choose, "How to write the log")
      ->default_str("text")
      ->check(CLI::IsMember({"text", "json"}));
  WorkerOptions& worker = options.worker;
  AddDevice(command, worker.device);
  AddEncoder(command, options.encoder_folder);
  command.add_option("--max-attempts", worker.max_attempts, "How often a job may be interrupted")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  AddDuration(command, "--lease", worker.lease_time, absl::Seconds(1),
              "How long a dead worker's job waits")
      ->default_str(absl::FormatDuration(worker.lease_time));
  AddDuration(command, "--back-off", worker.first_back_off, absl::Milliseconds(1),
              "How long an interrupted job waits at first")
      ->default_str(absl::FormatDuration(worker.first_back_off));
  AddDuration(command, "--job-time-limit", worker.time_limit, absl::Milliseconds(1),
              "A job that takes longer fails")
      ->default_str(absl::FormatDuration(worker.time_limit));
  AddMegabytes(command, "--job-memory-mb", worker.memory_limit,
               "A job whose trainer needs more fails");
  AddMegabytes(command, "--job-cache-mb", worker.cache_bytes,
               "Memory for the answers that a worker keeps between jobs");
}

void AddListener(CLI::App& serve, ServerOptions& server) {
  AddText(serve, "--listen", server.address, "HOST:PORT", "Where to serve gRPC")
      ->capture_default_str();
  CLI::Option* certificate = AddPemFile(serve, "--tls-cert", server.tls.certificate,
                                        "Serve TLS with this certificate chain");
  certificate->needs(AddPemFile(serve, "--tls-key", server.tls.key, "Its key")->needs(certificate));
  AddPemFile(serve, "--tls-client-ca", server.tls.client_authority,
             "Clients need a certificate from this authority")
      ->needs(certificate);
  serve.add_flag("--require-tokens", server.requires_tokens,
                 "Calls need a token from `cogd tokens`");
  serve.add_flag("--allow-insecure", server.allows_insecure,
                 "Listen beyond loopback without TLS and tokens");
  serve.add_option("--max-calls", server.max_calls, "More calls at once are refused")
      ->capture_default_str()
      ->check(CLI::Range(1, 10'000));
  serve.add_option("--max-connections", server.max_connections, "To Postgres, for calls")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  AddDuration(serve, "--reconnect-after", server.max_connection_age, absl::Seconds(1),
              "Have clients connect anew this often");
  AddMegabytes(serve, "--model-cache-mb", server.model_cache_bytes, "Memory for loaded models");
  AddMegabytes(serve, "--live-cache-mb", server.live_cache_bytes,
               "Memory for learning between trainings");
  AddMegabytes(serve, "--student-cache-mb", server.student_cache_bytes,
               "Memory for recently used students");
  serve.add_option("--metrics-courses", server.metrics_courses, "How many courses get metrics")
      ->capture_default_str()
      ->check(CLI::Range(0, 100'000));
  serve.add_flag("--log-calls", server.logs_every_call, "Log every call");
}

void AddProcessCommands(CommandLine& line) {
  auto& options = line.Keep<ServeOptions>();
  CLI::App& serve =
      line.Add("serve", "Run the gRPC server and a worker", [&] { return Serve(options); });
  AddDatabase(serve, options.database);
  AddListener(serve, options.server);
  AddText(serve, "--http-listen", options.http.address, "HOST:PORT",
          "Also serve JSON over HTTP, and the console");
  AddRepeated(serve, "--http-allow-origin", options.http.allowed_origins, "ORIGIN",
              "Pages from this site may call the HTTP port");
  AddDuration(serve, "--http-idle-time", options.http.max_idle_time, absl::Seconds(1),
              "An HTTP connection that is idle for this long is closed")
      ->default_str(absl::FormatDuration(options.http.max_idle_time));
  serve.add_flag("--no-worker", options.without_worker, "Leave training to `cogd worker`");
  AddProcess(serve, options);
  serve.get_option("--metrics-listen")->default_str(kDefaultMetricsAddress);

  CLI::App& worker = line.Add("worker", "Run training jobs", [&] { return Work(options); });
  AddText(worker, "--database-url", options.database.url, "URL", "The servers' Postgres")
      ->required();
  AddProcess(worker, options);

  line.Add("openapi", "Print the OpenAPI description of the HTTP port", PrintOpenApi);
}

void AddTokenCommands(CommandLine& line) {
  auto& options = line.Keep<TokenOptions>();
  CLI::App* tokens = line.AddGroup("tokens", "Say who may call a server");
  CLI::App& create = line.Add(
      "create", "Print a new token, which is shown only once", [&] { return CreateToken(options); },
      tokens);
  create.add_option("--role", options.role, "What it may do")
      ->required()
      ->check(CLI::IsMember({"read", "write", "admin"}));
  AddRepeated(create, "--course", options.course_ids, "ID", "On this course");
  create.add_flag("--all-courses", options.has_all_courses, "On every course")
      ->excludes("--course");
  create.option_defaults()->configurable(false);
  AddRepeated(create, "--group", options.group_ids, "ID", "Only for this group and its students");
  // CLI11 would take an empty value for none, and so give a token for everybody.
  create
      .add_option_function<std::string>(
          "--student", [&](const std::string& id) { options.student_id = id; },
          "Only for this student")
      ->type_name("ID")
      ->excludes("--group");
  AddDuration(create, "--expires", options.lifetime, absl::Seconds(1),
              "End it after this time, as in 720h");
  create.option_defaults()->configurable(true);
  AddText(create, "--name", options.name, "TEXT", "Whom it is for");
  CLI::App& list = line.Add(
      "list", "Show the tokens, without their secrets", [&] { return PrintTokens(options); },
      tokens);
  CLI::App& revoke =
      line.Add("revoke", "End a token for good", [&] { return RevokeToken(options); }, tokens);
  revoke.add_option("--token-id", options.token_id, "As `tokens list` shows it")
      ->configurable(false)
      ->required();
  for (CLI::App* command : {&create, &list, &revoke}) AddDatabase(*command, options.database);
  for (CLI::App* command : {&create, &list}) AddFormat(*command, options.format);
}

void AddDatabaseCommands(CommandLine& line) {
  auto& database = line.Keep<DatabaseChoice>();
  auto& path = line.Keep<std::string>();
  auto& distributes = line.Keep<bool>();
  CLI::App& migrate = line.Add("migrate", "Bring the database's schema up to date",
                               [&] { return MigrateDatabase(database, distributes); });
  migrate.add_flag("--distribute", distributes, "Spread the courses over the nodes of Citus");
  AddDuration(migrate, "--timeout", database.lock_patience, absl::ZeroDuration(),
              "How long to go on trying for the locks")
      ->default_str(absl::FormatDuration(database.lock_patience));
  CLI::App& backup = line.Add("backup", "Write the database to a file",
                              [&] { return BackUpDatabase(database, path); });
  AddText(backup, "--out", path, "PATH", "The file to write")->required();
  CLI::App& restore = line.Add("restore", "Load a backup into a new database",
                               [&] { return RestoreDatabase(database, path); });
  AddText(restore, "--from", path, "PATH", "The backup")->required()->check(CLI::ExistingFile);
  for (CLI::App* command : {&migrate, &backup, &restore}) AddDatabase(*command, database);
}

}  // namespace

void AddServiceCommands(CommandLine& line) {
  AddProcessCommands(line);
  AddTokenCommands(line);
  AddDatabaseCommands(line);
}

}  // namespace cogd
