#include "cli/flags/command_line.h"

#include <cstdlib>
#include <iostream>
#include <string>

#include <absl/status/status_macros.h>
#include <absl/strings/cord.h>
#include <absl/strings/str_replace.h>

#include "cli/flags/kinds.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr int kUsageExitCode = 2;

// --data-dir comes from COGD_DATA_DIR, and so on. Flags that say what to change or destroy are not
// `configurable`, since a variable may have been set for another command.
void ReadFromEnvironment(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr() || !option->get_configurable()) continue;
    option->envname("COGD_" + absl::AsciiStrToUpper(
                                  absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}})));
  }
}

// CLI11 silently skips a variable whose value fails the option's check.
void RefuseIgnoredVariables(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (option->empty() && value != nullptr && *value != '\0') {
      throw CLI::ValidationError(option->get_envname(), std::string(value) + " is not valid");
    }
  }
}

void RefuseSharedInput(const CLI::App& command) {
  const auto reads_input = [](const CLI::Option* option) {
    return option->get_type_name().starts_with("FILE") && option->results() == CLI::results_t{"-"};
  };
  if (command.get_options(reads_input).size() > 1) {
    throw CLI::ValidationError("only one file can come from standard input");
  }
}

}  // namespace

CommandLine::CommandLine() {
  app_.set_version_flag("--version", "cogd " COGD_VERSION);
  app_.require_subcommand(0, 1);
  AddDiagnosisCommands(*this);
  AddManagementCommands(*this);
  AddPlatformCommands(*this);
  AddServiceCommands(*this);
  AddOfflineCommands(*this);
  for (CLI::App* command : app_.get_subcommands(nullptr)) {
    ReadFromEnvironment(*command);
    for (CLI::App* part : command->get_subcommands(nullptr)) ReadFromEnvironment(*part);
  }
}

int CommandLine::Run(int argc, char** argv) try {
  app_.parse(argc, argv);
  if (app_.get_subcommands().empty()) throw CLI::RequiredError("A command");
  const CLI::App* command = app_.get_subcommands().front();
  if (!command->get_subcommands().empty()) command = command->get_subcommands().front();
  RefuseIgnoredVariables(*command);
  RefuseSharedInput(*command);
  const absl::Status status = chosen_();
  if (status.ok()) return EXIT_SUCCESS;
  if (const auto faults = status.GetPayload(kFaultListPayload)) std::cerr << *faults;
  std::cerr << "cogd: " << Printable(status.message()) << '\n';
  return EXIT_FAILURE;
} catch (const CLI::Success& request) {
  return app_.exit(request);
} catch (const CLI::ParseError& error) {
  std::cerr << "cogd: " << Printable(error.what()) << "; see --help\n";
  return kUsageExitCode;
}

CLI::App* CommandLine::AddGroup(const char* name, const char* purpose) {
  return app_.add_subcommand(name, purpose)->require_subcommand(1);
}

CLI::App& CommandLine::Add(const char* name, const char* purpose, std::function<absl::Status()> run,
                           CLI::App* group) {
  return *(group != nullptr ? group : &app_)
              ->add_subcommand(name, purpose)
              ->callback([this, run = std::move(run)] { chosen_ = run; });
}

CLI::App& CommandLine::AddForCourse(const char* name, const char* purpose,
                                    std::function<absl::Status()> run, CLI::App* group) {
  const auto check_and_run = [this, run = std::move(run)]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("--course", client_.course_id));
    return run();
  };
  CLI::App& command = Add(name, purpose, check_and_run, group);
  AddText(command, "--course", client_.course_id, "ID", "The course")->required();
  AddServer(command, client_.server);
  AddFormat(command, client_.format);
  return command;
}

}  // namespace cogd
