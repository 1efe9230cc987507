#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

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

inline void AddColumnAliases(CLI::App& command, ColumnAliases& aliases) {
  const auto add = [&aliases](const std::string& value) {
    const std::vector<std::string_view> known = {
        "student_id", "exercise_id", "score",     "max_score", "occurred_at",
        "event_id",   "concept_id",  "parent_id", "name",      "ruled_out_concept_id",
        "set_id",     "proficiency"};
    const std::pair<std::string, std::string> names =
        absl::StrSplit(value, absl::MaxSplits('=', 1));
    if (names.second.empty() || std::ranges::find(known, names.first) == known.end()) {
      throw CLI::ValidationError(
          "--column", "\"" + value + "\" must be as in student_id=user_id, with one of " +
                          absl::StrJoin(known, ", ") + " first");
    }
    aliases.insert(names);
  };
  command
      .add_option_function<std::string>("--column", add,
                                        "What the files call one of our columns; may be repeated")
      ->type_name("OURS=THEIRS")
      ->trigger_on_parse();
}

// A second layout for the file of the option `list`.
inline void AddMatrix(CLI::App& command, const char* flag, std::string& path, bool& is_matrix,
                      CLI::Option* list, const std::string& purpose) {
  AddText(command, flag, path, "FILE", purpose)
      ->excludes(list)
      ->each([&is_matrix](const std::string&) { is_matrix = true; });
}

inline void AddFiles(CLI::App& command, CourseFiles& files) {
  AddMatrix(command, "--wide-responses", files.responses, files.has_wide_responses,
            AddText(command, "--responses", files.responses, "FILE",
                    "CSV: student_id, exercise_id, score[, max_score, occurred_at, event_id]"),
            "CSV: student_id, then a column of scores for each exercise");
  AddMatrix(command, "--q-matrix", files.labels, files.has_q_matrix,
            AddText(command, "--labels", files.labels, "FILE",
                    "CSV: exercise_id, concept_id[, ruled_out_concept_id]"),
            "CSV: exercise_id, then a column of 0 and 1 for each concept");
  AddText(command, "--concepts", files.concepts, "FILE", "CSV: concept_id[, parent_id, name]");
  AddColumnAliases(command, files.aliases);
  AddRepeated(command, "--ignore-column", files.ignored_columns, "NAME",
              "A column that is no part of a matrix");
  const auto choose_order = [&files](const std::string& name) {
    files.date_order = name == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  };
  command.add_option_function<std::string>("--date-order", choose_order, "How to read 03/04/2026")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  command.add_option("--max-score", files.max_score, "The full score, where the file gives none")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
}

// For a command that trains on the files.
inline void RequireCourse(const CourseFiles& files) {
  if (files.responses.empty()) throw CLI::RequiredError("--responses");
  if (files.concepts.empty() && !files.has_q_matrix) throw CLI::RequiredError("--concepts");
}

inline void RefuseSharedInput(const CLI::App& command) {
  const auto reads_input = [](const CLI::Option* option) {
    return option->get_type_name().starts_with("FILE") && option->results() == CLI::results_t{"-"};
  };
  if (command.get_options(reads_input).size() > 1) {
    throw CLI::ValidationError("only one file can come from standard input");
  }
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
    format = Format::kTable;
    if (name == "csv") format = Format::kCsv;
    if (name == "sheet") format = Format::kSheet;
    if (name == "json") format = Format::kJson;
  };
  command.add_option_function<std::string>("--format", choose, "How to print the result")
      ->default_str("table")
      ->check(CLI::IsMember({"table", "csv", "sheet", "json"}));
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
