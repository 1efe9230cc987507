#include "cli/files/record_files.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/concept_lists.h"
#include "cli/files/fault_list.h"
#include "cli/files/parameter_columns.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<bool> ParseIsRetired(std::string_view cell) {
  const std::string_view word = absl::StripAsciiWhitespace(cell);
  if (absl::EqualsIgnoreCase(word, "retired")) return true;
  if (IsMissing(word) || absl::EqualsIgnoreCase(word, "active")) return false;
  return BadCell("status", cell, "is neither active nor retired");
}

absl::StatusOr<int> ParseChoices(std::string_view cell) {
  if (IsMissing(cell)) return 0;
  ABSL_ASSIGN_OR_RETURN(const auto number, ParseNumber("choices", cell));
  const double choices = number.value_or(0);
  if (choices >= 0 && choices <= kMaxChoices && choices == std::floor(choices)) {
    return static_cast<int>(choices);
  }
  return BadCell("choices", cell, absl::StrCat("is not a whole number from 2 to ", kMaxChoices));
}

absl::StatusOr<ExerciseRecord> ParseExercise(const TableReader& row) {
  ExerciseRecord record{.text = std::string(row["text"]), .url = std::string(row["url"])};
  ABSL_ASSIGN_OR_RETURN(record.is_retired, ParseIsRetired(row["status"]));
  ABSL_ASSIGN_OR_RETURN(record.choices, ParseChoices(row["choices"]));
  if (const std::string_view cell = row["expected_score"]; !IsMissing(cell)) {
    ABSL_ASSIGN_OR_RETURN(record.expected_score, ParseNumber("expected_score", cell));
    ABSL_RETURN_IF_ERROR(CheckShare("expected_score", record.expected_score.value_or(0)));
  }
  ABSL_ASSIGN_OR_RETURN(record.embedding, ParseEmbedding(row["embedding"]));
  ABSL_ASSIGN_OR_RETURN(record.parameters, ParseParameters(row));
  ABSL_RETURN_IF_ERROR(CheckRecord(record));
  return record;
}

// Some people's difficulty rises as an exercise gets harder, and that of others falls. Beside a
// discrimination it is a parameter, unless all its values could be shares.
absl::Status RefuseDifficulty(const CourseFiles& files, const TableReader& file,
                              const Catalogue& catalogue) {
  const auto is_difficulty = [&](size_t place) {
    return IsAmong(file.headings()[place], {"difficulty"});
  };
  const auto may_be_share = [](const auto& each) {
    const std::vector<double>& steps = each.second.parameters.steps;
    return steps.empty() || (steps.size() == 1 && steps[0] >= 0 && steps[0] <= 1);
  };
  const bool is_unclear =
      file.Has("a")
          ? std::ranges::any_of(file.PlacesOf("b"), is_difficulty) &&
                !files.aliases.contains("b") &&
                std::ranges::all_of(catalogue.exercises, may_be_share)
          : !file.Has("expected_score") && std::ranges::any_of(file.other_places(), is_difficulty);
  if (!is_unclear) return absl::OkStatus();
  return At(
      file.Place(file.header().row.line),
      BadCell("column", "difficulty",
              "does not say whether a higher value is harder or easier; if it holds shares of "
              "right answers, give --column expected_score=difficulty; if it is the b of item "
              "response theory, give --column a=discrimination --column b=difficulty; otherwise "
              "give --ignore-column difficulty"));
}

absl::Status ReadExercises(const CourseFiles& files, EmbeddingLength& length, RecordFiles& read,
                           Account& account) {
  ABSL_ASSIGN_OR_RETURN(TableReader row,
                        TableReader::Open(files.exercises,
                                          {.required = {"exercise_id"},
                                           .optional = {"text", "url", "status", "choices",
                                                        "expected_score", "embedding"},
                                           .aliases = files.aliases,
                                           .ignored = files.ignored_columns,
                                           .allows_unnamed_ids = {"a", "a1", "b"}},
                                          files.options));
  ABSL_RETURN_IF_ERROR(At(row.Place(), FindParameterColumns(files, row)));
  read.exercise_fields = {
      row.Has("text"),           row.Has("url"),       row.Has("status"), row.Has("choices"),
      row.Has("expected_score"), row.Has("embedding"), row.Has("a")};
  const auto add_row = [&]() -> absl::Status {
    std::string id(row["exercise_id"]);
    if (!id.empty() && !id.starts_with(files.exercise_prefix)) id.insert(0, files.exercise_prefix);
    ABSL_RETURN_IF_ERROR(CheckId("exercise_id", id));
    ABSL_ASSIGN_OR_RETURN(const ExerciseRecord record, ParseExercise(row));
    ABSL_RETURN_IF_ERROR(length.Check(record.embedding));
    if (read.catalogue.exercises.emplace(id, record).first->second == record) {
      return absl::OkStatus();
    }
    return BadCell("exercise_id", id, "has an earlier row with other values; keep one of them");
  };
  FaultList faults;
  ABSL_RETURN_IF_ERROR(ForEachListingFaults(row, faults, add_row));
  ABSL_RETURN_IF_ERROR(faults.All(row));
  ABSL_RETURN_IF_ERROR(RefuseDifficulty(files, row, read.catalogue));
  account.AddColumns(row);
  if (row.Has("b2")) {
    account.Note(row.name(),
                 "b1, b2 and so on are read as the steps of generalised partial credit, which the "
                 "thresholds of the graded model are not");
  }
  account.Note(row.name(), "read " + Counted(std::ssize(read.catalogue.exercises), "exercise"));
  if (!read.catalogue.exercises.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(row.name() + " has no exercises");
}

// A file of labels may serve as the concepts, and then it repeats them and may join them.
void AddConcept(const CourseFiles& files, const TableReader& row, std::vector<Concept>& concepts,
                std::vector<int64_t>& lines, std::map<std::string, size_t>& places) {
  const bool is_of_labels = files.concepts == files.labels;
  const std::string_view cell = row["concept_id"];
  if (is_of_labels && (files.options.has_literal_ids ? cell : IdIn(cell)).empty()) return;
  std::vector<std::string> separators;
  if (is_of_labels)
    separators = files.concept_separators.empty() ? Cells{"~~"} : files.concept_separators;
  for (std::string& id : SplitAt(separators, cell)) {
    Concept node{std::move(id), std::string(row["parent_id"]), std::string(row["name"])};
    const auto [place, is_new] = places.try_emplace(node.id, concepts.size());
    if (!is_new && concepts[place->second] == node) continue;
    concepts.push_back(std::move(node));
    lines.push_back(row.line());
  }
}

absl::Status ReadConcepts(const CourseFiles& files, EmbeddingLength& length, RecordFiles& read,
                          Account& account) {
  ABSL_ASSIGN_OR_RETURN(
      TableReader row,
      TableReader::Open(files.concepts,
                        {.required = {"concept_id"},
                         .optional = {"parent_id", "name", "description", "embedding"},
                         .aliases = files.aliases},
                        files.options));
  read.concept_fields = {row.Has("description"), row.Has("embedding")};
  std::vector<Concept> concepts;
  std::vector<int64_t> lines;
  std::map<std::string, size_t> places;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    AddConcept(files, row, concepts, lines, places);
    ConceptRecord record{.description = std::string(row["description"])};
    ABSL_ASSIGN_OR_RETURN(record.embedding, ParseEmbedding(row["embedding"]));
    ABSL_RETURN_IF_ERROR(CheckRecord(record));
    ABSL_RETURN_IF_ERROR(length.Check(record.embedding));
    if (record != ConceptRecord{})
      read.catalogue.concepts[std::string(row["concept_id"])] = std::move(record);
    return absl::OkStatus();
  }));
  if (concepts.empty()) return absl::InvalidArgumentError(row.name() + " has no concepts");
  std::vector<std::string> joined;
  for (Concept& node : concepts) {
    if (!places.contains(node.parent_id)) {
      node.parent_id = IsMissing(node.parent_id) ? "" : std::string(IdIn(node.parent_id));
    }
    if (files.concepts == files.labels && Matches(node.id, R"(.+[;|].+|\[.*\]|\d+([,_] ?\d+)+)"))
      joined.push_back(node.id);
  }
  if (!joined.empty()) {
    account.Warn(row.name(),
                 "these are read as single concepts; to split them, leave out --concepts: " +
                     SomeOf(joined));
  }
  ABSL_ASSIGN_OR_RETURN(
      read.tree, BuildTree(std::move(concepts), [&](int node) { return row.Place(lines[node]); }));
  account.AddColumns(row);
  account.Note(row.name(), "read " + Counted(read.tree.node_count(), "concept"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RecordFiles> ReadRecords(const CourseFiles& files, Account& account) {
  RecordFiles read;
  EmbeddingLength length;
  if (!files.concepts.empty()) {
    ABSL_RETURN_IF_ERROR(ReadConcepts(files, length, read, account));
  }
  if (!files.exercises.empty()) {
    ABSL_RETURN_IF_ERROR(ReadExercises(files, length, read, account));
  }
  return read;
}

}  // namespace cogd
