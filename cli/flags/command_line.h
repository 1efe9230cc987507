#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/status/status.h>

#include "cli/commands/commands.h"

namespace cogd {

// The subcommands, and what each one runs.
class CommandLine {
 public:
  CommandLine();

  // Returns the exit code.
  int Run(int argc, char** argv);

  // A command that only has commands under it.
  CLI::App* AddGroup(const char* name, const char* purpose);
  CLI::App& Add(const char* name, const char* purpose, std::function<absl::Status()> run,
                CLI::App* group = nullptr);
  // One that talks to a server about a course, and prints a table. Its flags set `client()`.
  CLI::App& AddForCourse(const char* name, const char* purpose, std::function<absl::Status()> run,
                         CLI::App* group = nullptr);
  ClientOptions& client() { return client_; }

  // A value for flags to set, which lives as long as this.
  template <typename Value>
  Value& Keep(Value initial = {}) {
    const auto value = std::make_shared<Value>(std::move(initial));
    kept_.push_back(value);
    return *value;
  }

 private:
  CLI::App app_{"Cognitive diagnosis from students' answers and a few concept labels.", "cogd"};
  std::function<absl::Status()> chosen_;
  ClientOptions client_;
  std::vector<std::shared_ptr<void>> kept_;
};

void AddServiceCommands(CommandLine& line);
void AddDiagnosisCommands(CommandLine& line);
void AddManagementCommands(CommandLine& line);
void AddPlatformCommands(CommandLine& line);
void AddOfflineCommands(CommandLine& line);

}  // namespace cogd
