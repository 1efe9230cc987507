#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include "cli/commands/commands.h"
#include "cli/commands/exams.h"
#include "cli/files/time_parser.h"
#include "validation/response_details.h"

// The kinds of flag that several commands have.
namespace cogd {

// An empty value, as from an unset shell variable, must not pass for an absent flag.
inline CLI::Option* AddText(CLI::App& command, const char* flag, std::string& value,
                            const char* kind, const std::string& purpose) {
  return command.add_option(flag, value, purpose)
      ->type_name(kind)
      ->check([](const std::string& given) { return given.empty() ? "the value is empty" : ""; });
}

// CLI11's own list options are not used, because they would read an id in brackets as a list.
inline CLI::Option* AddRepeated(CLI::App& command, const char* flag,
                                std::vector<std::string>& values, const char* kind,
                                const std::string& purpose) {
  return command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); },
          purpose + "; may be repeated")
      ->type_name(kind)
      ->trigger_on_parse();
}

inline void AddColumnAliases(CLI::App& command, ColumnAliases& aliases) {
  const auto add = [&aliases](const std::string& value) {
    const std::vector<std::string_view> known = ColumnsWithAliases();
    const std::pair<std::string, std::string> names =
        absl::StrSplit(value, absl::MaxSplits('=', 1));
    if (names.second.empty() || std::ranges::find(known, names.first) == known.end()) {
      throw CLI::ValidationError(
          "--column", "\"" + value + "\" must be as in student_id=user_id, with one of " +
                          absl::StrJoin(known, ", ") + " first");
    }
    aliases.emplace(names.first == "revision" ? "score_revision" : names.first, names.second);
  };
  command
      .add_option_function<std::string>("--column", add,
                                        "What the files call one of our columns; may be repeated")
      ->type_name("OURS=THEIRS")
      ->trigger_on_parse();
}

inline CLI::Option* AddTime(CLI::App& command, const char* flag, AsOf& at,
                            const std::string& purpose) {
  const auto parse = [flag, &at](const std::string& text) {
    const absl::StatusOr<int64_t> time = ParseTimeArgument(text);
    if (!time.ok()) throw CLI::ValidationError(flag, std::string(time.status().message()));
    at = *time;
  };
  return command.add_option_function<std::string>(flag, parse, purpose)->type_name("TIME|now");
}

// The columns of a released command stay as they are, unless this flag asks for more.
inline void AddDetails(CLI::App& command, ClientOptions& options, const std::string& purpose) {
  command.add_flag("--details", options.with_details, purpose);
}

inline void AddScale(CLI::App& command, ScaleFlags& scale) {
  command.add_option("--scale-origin", scale.origin, "The scaled score at an ability of 0");
  command.add_option("--scale-unit", scale.unit, "The scaled points for each unit of ability");
  AddRepeated(command, "--level", scale.levels, "NAME[=CUT]",
              "A level and its lowest scaled score, from the lowest level up");
}

// The two groups of a test for bias.
inline void AddTwoGroups(CLI::App& command, std::vector<std::string>& ids) {
  AddRepeated(command, "--group", ids, "ID",
              "For bias: first the reference group, then the focal one")
      ->configurable(false);
}

inline void RequireTwoGroups(const std::vector<std::string>& ids) {
  if (ids.size() != 2) throw CLI::ValidationError("--group", "give two, as in --group A --group B");
}

void AddFileOptions(CLI::App& command, FileOptions& options);
void AddTimeOptions(CLI::App& command, TimeOptions& options);
// The flags that name a course's files and say how to read them.
void AddFiles(CLI::App& command, CourseFiles& files);

inline void AddDevice(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "Where to train")
      ->capture_default_str()
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
}

inline CLI::Option* AddEncoder(CLI::App& command, std::string& folder) {
  return AddText(command, "--encoder", folder, "DIR",
                 "A sentence encoder for the exercises' texts, from `cogd encoder download`");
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
    if (name == "xlsx") format = Format::kXlsx;
    if (format == Format::kXlsx && isatty(STDOUT_FILENO) != 0) {
      throw CLI::ValidationError("--format",
                                 "xlsx is not text; send it to a file, as in > out.xlsx");
    }
  };
  command.add_option_function<std::string>("--format", choose, "How to print the result")
      ->default_str("table")
      ->check(CLI::IsMember({"table", "csv", "sheet", "json", "xlsx"}));
}

template <typename Policy>
CLI::Option* AddAttemptPolicy(CLI::App& command, Policy& policy) {
  const auto choose = [&policy](const std::string& name) {
    policy = AttemptPolicy::kFirst;
    if (name == "latest") policy = AttemptPolicy::kLatest;
    if (name == "best") policy = AttemptPolicy::kBest;
    if (name == "all") policy = AttemptPolicy::kAll;
  };
  return command
      .add_option_function<std::string>(
          "--attempt-policy", choose,
          "Which attempts at an exercise count; all, unless a course has another policy")
      ->check(CLI::IsMember({"first", "latest", "best", "all"}));
}

template <typename Time>
CLI::Option* AddDuration(CLI::App& command, const char* flag, Time& time, absl::Duration least,
                         const std::string& purpose) {
  const auto parse = [flag, &time, least](const std::string& text) {
    absl::Duration parsed;
    if (!absl::ParseDuration(text, &parsed) || parsed < least || parsed > absl::Hours(24 * 365)) {
      throw CLI::ValidationError(flag, "\"" + text + "\" is not a time from " +
                                           absl::FormatDuration(least) +
                                           " to a year, such as 30s, 10m or 2h");
    }
    time = parsed;
  };
  return command.add_option_function<std::string>(flag, parse, purpose)->type_name("TIME");
}

// `pem` receives the contents of the file.
inline CLI::Option* AddPemFile(CLI::App& command, const char* flag, std::string& pem,
                               const std::string& purpose) {
  const auto read = [flag, &pem](const std::string& path) {
    pem = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    if (!absl::StrContains(pem, "-----BEGIN ")) {
      throw CLI::ValidationError(flag, path + " cannot be read, or is not in PEM");
    }
  };
  return command.add_option_function<std::string>(flag, read, purpose)->type_name("PEM");
}

inline void AddServer(CLI::App& command, ServerAccess& server) {
  AddText(command, "--server", server.address, "HOST:PORT", "The server")->capture_default_str();
  const auto take_token = [&server](const std::string& text) {
    server.token = absl::StripAsciiWhitespace(text);
    if (server.token.empty() || !std::ranges::all_of(server.token, absl::ascii_isgraph)) {
      throw CLI::ValidationError("--token",
                                 "the value is not one that `cogd tokens create` prints");
    }
  };
  command.add_option_function<std::string>("--token", take_token, "Better given as COGD_TOKEN")
      ->type_name("TOKEN");
  AddDuration(command, "--timeout", server.timeout, absl::Seconds(1), "How long a call may take")
      ->default_str(absl::FormatDuration(server.timeout));
  command.add_flag("--tls", server.uses_tls, "Use TLS, trusting the usual authorities");
  AddPemFile(command, "--tls-ca", server.authority, "Use TLS, trusting this authority");
  CLI::Option* certificate =
      AddPemFile(command, "--tls-client-cert", server.certificate, "For mutual TLS");
  certificate->needs(
      AddPemFile(command, "--tls-client-key", server.key, "Its key")->needs(certificate));
}

}  // namespace cogd
