#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "cli/files/cells.h"
#include "cli/files/platforms.h"
#include "cli/flags/command_line.h"
#include "cli/flags/kinds.h"

namespace cogd {
namespace {

// Adds a flag that takes the same file as the option `list`, but laid out as a matrix.
CLI::Option* AddMatrix(CLI::App& command, const char* flag, std::string& path, bool& is_matrix,
                       CLI::Option* list, const std::string& purpose) {
  return AddText(command, flag, path, "FILE", purpose)
      ->excludes(list)
      ->each([&is_matrix](const std::string&) { is_matrix = true; });
}

void AddPaths(CLI::App& command, CourseFiles& files) {
  const std::string optional_columns = absl::StrJoin(
      WithDetailNames({"max_score", "occurred_at", "order_id", "event_id", "score_revision"}),
      ", ");
  CLI::Option* responses =
      AddText(command, "--responses", files.responses, "FILE",
              "CSV or .xlsx: student_id, exercise_id, score[, " + optional_columns + "]");
  AddMatrix(command, "--wide-responses", files.responses, files.has_wide_responses, responses,
            "student_id, then a column of scores for each exercise");
  std::vector<std::string> platforms;
  for (const Platform& platform : Platforms()) platforms.emplace_back(platform.name);
  // COGD_FROM belongs to `restore`.
  command.add_option("--from", files.platform, "The platform that exported --responses")
      ->check(CLI::IsMember(platforms))
      ->needs(responses)
      ->configurable(false);
  AddMatrix(command, "--q-matrix", files.labels, files.has_q_matrix,
            AddText(command, "--labels", files.labels, "FILE",
                    "exercise_id, concept_id[, ruled_out_concept_id]"),
            "exercise_id, then a column of 0 and 1 for each concept");
  AddText(command, "--concepts", files.concepts, "FILE",
          "concept_id[, parent_id, name, description, embedding]");
  AddText(command, "--exercises", files.exercises, "FILE",
          "exercise_id[, text, url, status, choices, expected_score, embedding]");
  AddText(command, "--prerequisites", files.prerequisites, "FILE", "concept_id, prerequisite_id");
}

void AddValue(const std::string& text, ColumnValues& values) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (parts.second.empty() || !Matches(parts.first, "(?-i:student_id|exercise_id|occurred_at)")) {
    throw CLI::ValidationError("--value", "\"" + text +
                                              "\" must be as in student_id=me, with student_id, "
                                              "exercise_id or occurred_at first");
  }
  values[parts.first] = parts.second;
}

void AddLayout(CLI::App& command, CourseFiles& files) {
  AddFileOptions(command, files.options);
  AddColumnAliases(command, files.aliases);
  command
      .add_option_function<std::string>(
          "--value", [&files](const std::string& text) { AddValue(text, files.values); },
          "What all responses have, for a column that the file lacks; may be repeated")
      ->type_name("OURS=TEXT")
      ->configurable(false)
      ->trigger_on_parse();
  AddRepeated(command, "--ignore-column", files.ignored_columns, "NAME",
              "A column to leave out, where * stands for any text");
  AddRepeated(command, "--exercise-column", files.exercise_columns, "NAME",
              "Only such columns of a sheet are exercises, where * stands for any text");
  AddRepeated(command, "--ignore-row", files.ignored_rows, "ID", "A row of a sheet to leave out");
  command.add_flag("--no-ids", files.has_no_ids, "A matrix has no column of ids");
  command.add_flag("--no-header", files.has_no_header,
                   "There is no header, so --column takes the columns' numbers");
  AddText(command, "--exercise-prefix", files.exercise_prefix, "TEXT",
          "Goes before each exercise's id");
  command
      .add_flag("--same-exercises", files.has_same_exercises,
                "A question's number means the same in every version, and in the course")
      ->configurable(false);
  AddTimeOptions(command, files.times);
  AddRepeated(command, "--concept-separator", files.concept_separators, "TEXT|none",
              "What stands between the concepts in one cell");
  command.add_flag("--add-concepts", files.adds_concepts,
                   "Add the labels' unknown concepts to the tree");
}

void AddScoreWord(const std::string& value, ScoreWords& words) {
  const size_t equals = value.rfind('=');
  const std::string share_text = value.substr(equals + 1);
  double share = 0;
  const bool is_share = absl::SimpleAtod(share_text, &share) && share >= 0 && share <= 1;
  if (equals == std::string::npos || (!is_share && !IsMissing(share_text))) {
    throw CLI::ValidationError("--score-word",
                               "\"" + value + "\" must be as in right=1, partly=0.5 or absent=NA");
  }
  words[absl::AsciiStrToLower(value.substr(0, equals))] =
      is_share ? std::optional(share) : std::nullopt;
}

void AddFullScore(const std::string& value, CourseFiles& files) {
  const size_t equals = value.rfind('=');
  double score = 0;
  if (equals == std::string::npos || !absl::SimpleAtod(value.substr(equals + 1), &score) ||
      !std::isnormal(score) || score < 0) {
    throw CLI::ValidationError("--max-score-of", "\"" + value + "\" must be as in Essay=20");
  }
  files.full_score_by_heading[value.substr(0, equals)] = score;
}

void AddScoring(CLI::App& command, CourseFiles& files) {
  command.add_option("--max-score", files.max_score, "The full score, where the file gives none")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  static const std::map<std::string, FullScores> places = {
      {"heading", FullScores::kInHeading},
      {"next-column", FullScores::kInNextColumn},
      {"next-heading", FullScores::kInNextHeading},
      {"none", FullScores::kNowhere}};
  command
      .add_option_function<std::string>(
          "--max-score-in",
          [&files](const std::string& name) { files.full_scores = places.at(name); },
          "Where a sheet has each exercise's full score")
      ->check(CLI::IsMember(places))
      ->needs("--wide-responses");
  command
      .add_option_function<std::string>(
          "--max-score-of", [&files](const std::string& value) { AddFullScore(value, files); },
          "The full score of one of a sheet's columns; may be repeated")
      ->type_name("NAME=SCORE")
      ->needs("--wide-responses")
      ->configurable(false)
      ->trigger_on_parse();
  AddText(command, "--max-score-row", files.full_score_row, "ID", "The sheet's row of full scores")
      ->needs("--wide-responses");
  command
      .add_option_function<std::string>(
          "--score-word",
          [&files](const std::string& value) { AddScoreWord(value, files.score_words); },
          "A word's share of the full score, or NA; may be repeated")
      ->type_name("WORD=SHARE")
      ->trigger_on_parse();
  AddText(command, "--answer-key", files.answer_key, "FILE",
          "exercise_id, answer; the responses are scored against it");
  AddText(command, "--key-row", files.key_row, "ID", "The sheet's row of right answers")
      ->needs("--wide-responses");
}

}  // namespace

void AddFileOptions(CLI::App& command, FileOptions& options) {
  AddText(command, "--encoding", options.encoding, "NAME", "Of text files that are not UTF-8");
  AddText(command, "--sheet", options.sheet, "NAME", "The sheet of a workbook");
  command.add_flag("--literal-ids", options.has_literal_ids,
                   "Take ids as they are written, so that NA is one and 12.0 is not 12");
}

void AddTimeOptions(CLI::App& command, TimeOptions& options) {
  const auto choose_order = [&options](const std::string& name) {
    options.date_order = name == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  };
  command.add_option_function<std::string>("--date-order", choose_order, "How to read 03/04/2026")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  const auto choose_zone = [&options](const std::string& name) {
    const std::optional<absl::TimeZone> zone = FindTimeZone(name);
    if (!zone) {
      throw CLI::ValidationError(
          "--time-zone", "\"" + name +
                             "\" is not among the system's time zones; give a full name such as "
                             "America/Chicago, since abbreviations are ambiguous");
    }
    options.zone = *zone;
  };
  command
      .add_option_function<std::string>("--time-zone", choose_zone,
                                        "Of times that name none, as in Europe/Paris")
      ->type_name("NAME")
      ->default_str("UTC");
}

void AddFiles(CLI::App& command, CourseFiles& files) {
  AddPaths(command, files);
  AddLayout(command, files);
  AddScoring(command, files);
}

}  // namespace cogd
