#include "cli/commands/platforms.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"

namespace cogd {
namespace {

void AddStatementCommands(CommandLine& line) {
  const ClientOptions& client = line.client();
  CLI::App* statements = line.AddGroup("statements", "Take answers from xAPI statements");
  auto& path = line.Keep<std::string>();
  AddText(line.AddForCourse(
              "import", "Record the answers in a file of statements",
              [&] { return ImportStatements(client, path); }, statements),
          "--statements", path, "FILE", "A JSON array, or a statement on each line")
      ->required();
  line.AddForCourse(
      "skipped", "Show why statements have given no response",
      [&] { return PrintSkippedStatements(client); }, statements);
}

void AddRegistrationCommands(CommandLine& line) {
  const ClientOptions& client = line.client();
  CLI::App* platforms = line.AddGroup("platforms", "Let platforms sign their users in by LTI 1.3");
  auto& settings = line.Keep<PlatformSettings>();
  CLI::App& add = line.AddForCourse(
      "register", "Register a platform, or replace its registration",
      [&] { return RegisterPlatform(client, settings); }, platforms);
  add.option_defaults()->configurable(false);
  AddText(add, "--issuer", settings.issuer, "URL", "The platform's own id")->required();
  AddText(add, "--client-id", settings.client_id, "ID", "The id that it has given to cogd")
      ->required();
  AddRepeated(add, "--deployment-id", settings.deployment_ids, "ID", "Accept this deployment")
      ->required();
  AddText(add, "--auth-url", settings.auth_url, "URL", "Where it signs users in")->required();
  AddText(add, "--keys-url", settings.keys_url, "URL", "Where its public keys are")->required();
  AddText(add, "--token-url", settings.token_url, "URL", "Where it gives access to rosters");
  AddText(add, "--tool-url", settings.tool_url, "URL", "cogd's HTTP port, as browsers reach it")
      ->required();
  add.add_option("--student-key", settings.student_key, "Which claim is a student's id")
      ->required()
      ->check(CLI::IsMember({"sub", "email", "sourcedid"}));
  AddRepeated(add, "--frame-origin", settings.frame_origins, "URL",
              "Also let this site frame the console");
  line.AddForCourse(
      "list", "Show the registrations", [&] { return PrintPlatforms(client); }, platforms);
  CLI::App& remove = line.AddForCourse(
      "delete", "Delete a registration, and sign its users out",
      [&] { return DeletePlatform(client, settings.platform_id); }, platforms);
  remove.option_defaults()->configurable(false);
  for (CLI::App* command : {&add, &remove}) {
    AddText(*command, "--platform", settings.platform_id, "ID", "A short name, such as moodle")
        ->required();
  }
}

}  // namespace

void AddPlatformCommands(CommandLine& line) {
  AddStatementCommands(line);
  AddRegistrationCommands(line);
}

}  // namespace cogd
