#include "cli/files/record_files.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/csv_reader.h"
#include "cli/files/fault_list.h"
#include "validation/checks.h"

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

absl::StatusOr<ExerciseRecord> ParseExercise(const CsvReader& row) {
  ExerciseRecord record{.text = std::string(row["text"]), .url = std::string(row["url"])};
  ABSL_ASSIGN_OR_RETURN(record.is_retired, ParseIsRetired(row["status"]));
  ABSL_ASSIGN_OR_RETURN(record.choices, ParseChoices(row["choices"]));
  if (!IsMissing(row["difficulty"])) {
    ABSL_ASSIGN_OR_RETURN(record.expected_score, ParseNumber("difficulty", row["difficulty"]));
  }
  ABSL_ASSIGN_OR_RETURN(record.embedding, ParseEmbedding(row["embedding"]));
  ABSL_RETURN_IF_ERROR(CheckRecord(record));
  return record;
}

absl::Status ReadExercises(const CourseFiles& files, EmbeddingLength& length, RecordFiles& read) {
  ABSL_ASSIGN_OR_RETURN(
      CsvReader row,
      CsvReader::Open(files.exercises,
                      {.required = {"exercise_id"},
                       .optional = {"text", "url", "status", "choices", "difficulty", "embedding"},
                       .aliases = files.aliases}));
  read.exercise_fields = {row.Has("text"),    row.Has("url"),        row.Has("status"),
                          row.Has("choices"), row.Has("difficulty"), row.Has("embedding")};
  const auto add_row = [&]() -> absl::Status {
    const std::string_view id = row["exercise_id"];
    ABSL_RETURN_IF_ERROR(CheckId("exercise_id", id));
    ABSL_ASSIGN_OR_RETURN(const ExerciseRecord record, ParseExercise(row));
    ABSL_RETURN_IF_ERROR(length.Check(record.embedding));
    if (read.catalogue.exercises.emplace(id, record).first->second == record) {
      return absl::OkStatus();
    }
    return BadCell("exercise_id", id, "has an earlier row with other values; keep one of them");
  };
  ABSL_RETURN_IF_ERROR(
      ForEachListingFaults(row, [&](AddFault add_fault) { add_fault(add_row()); }));
  if (!read.catalogue.exercises.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(row.name() + " has no exercises");
}

absl::Status ReadConcepts(const CourseFiles& files, EmbeddingLength& length, RecordFiles& read) {
  ABSL_ASSIGN_OR_RETURN(
      CsvReader row, CsvReader::Open(files.concepts,
                                     {.required = {"concept_id"},
                                      .optional = {"parent_id", "name", "description", "embedding"},
                                      .aliases = files.aliases}));
  read.concept_fields = {row.Has("description"), row.Has("embedding")};
  std::vector<Concept> concepts;
  std::vector<int64_t> lines;
  ABSL_RETURN_IF_ERROR(row.ForEach([&]() -> absl::Status {
    concepts.push_back(
        {std::string(row["concept_id"]), std::string(row["parent_id"]), std::string(row["name"])});
    lines.push_back(row.line());
    ConceptRecord record{.description = std::string(row["description"])};
    ABSL_ASSIGN_OR_RETURN(record.embedding, ParseEmbedding(row["embedding"]));
    ABSL_RETURN_IF_ERROR(CheckRecord(record));
    ABSL_RETURN_IF_ERROR(length.Check(record.embedding));
    if (record != ConceptRecord{}) read.catalogue.concepts[concepts.back().id] = std::move(record);
    return absl::OkStatus();
  }));
  if (concepts.empty()) return absl::InvalidArgumentError(row.name() + " has no concepts");
  ABSL_ASSIGN_OR_RETURN(
      read.tree, BuildTree(std::move(concepts), [&](int node) { return row.Place(lines[node]); }));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RecordFiles> ReadRecords(const CourseFiles& files) {
  RecordFiles read;
  EmbeddingLength length;
  if (!files.concepts.empty()) {
    ABSL_RETURN_IF_ERROR(ReadConcepts(files, length, read));
  }
  if (!files.exercises.empty()) {
    ABSL_RETURN_IF_ERROR(ReadExercises(files, length, read));
  }
  return read;
}

}  // namespace cogd
