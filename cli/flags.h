#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include "cli/commands/commands.h"

// The kinds of flag that several commands have.
namespace cogd {

// CLI::Range would let NaN through.
inline std::string CheckShare(const std::string& text) {
  double share = 0;
  if (absl::SimpleAtod(text, &share) && share >= 0 && share <= 1) return "";
  return "\"" + text + "\" is not a share from 0 to 1, such as 0.1";
}

// An empty value, as from an unset shell variable, must not pass for an absent flag.
inline CLI::Option* AddText(CLI::App& command, const char* flag, std::string& value,
                            const char* kind, const std::string& purpose) {
  return command.add_option(flag, value, purpose)
      ->type_name(kind)
      ->check([](const std::string& given) { return given.empty() ? "the value is empty" : ""; });
}

// A list option would read an id in brackets as a list.
inline void AddRepeated(CLI::App& command, const char* flag, std::vector<std::string>& values,
                        const char* kind, const std::string& purpose) {
  command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); },
          purpose + "; may be repeated")
      ->type_name(kind)
      ->trigger_on_parse();
}

inline void AddFiles(CLI::App& command, CourseFiles& files) {
  AddText(command, "--responses", files.responses, "FILE",
          "CSV: student_id, exercise_id, score[, max_score, occurred_at, event_id]");
  AddText(command, "--labels", files.labels, "FILE", "CSV: exercise_id, concept_id");
  AddText(command, "--concepts", files.concepts, "FILE", "CSV: concept_id[, parent_id, name]");
}

inline void AddDevice(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "Where to train")
      ->capture_default_str()
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
}

template <typename Integer>
void AddSeed(CLI::App& command, Integer& seed) {
  command.add_option("--seed", seed, "One seed gives one result")
      ->capture_default_str()
      ->check(CLI::Range(int64_t{0}, std::numeric_limits<int64_t>::max(), "NOT NEGATIVE"));
}

inline void AddFormat(CLI::App& command, Format& format) {
  const auto choose = [&format](const std::string& name) {
    if (name == "csv") format = Format::kCsv;
    if (name == "json") format = Format::kJson;
  };
  command.add_option_function<std::string>("--format", choose, "How to print the result")
      ->default_str("table")
      ->check(CLI::IsMember({"table", "csv", "json"}));
}

// --data-dir comes from COGD_DATA_DIR, and so on.
inline void ReadFromEnvironment(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    option->envname("COGD_" + absl::AsciiStrToUpper(
                                  absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}})));
  }
}

// CLI11 silently skips a variable whose value fails the option's check.
inline void RefuseIgnoredVariables(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (option->empty() && value != nullptr && *value != '\0') {
      throw CLI::ValidationError(option->get_envname(), std::string(value) + " is not valid");
    }
  }
}

}  // namespace cogd
