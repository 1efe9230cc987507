#include "cli/input_files.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/status/status_macros.h>

#include "cli/cells.h"
#include "server/errors.h"
#include "server/validation.h"

namespace cogd {
namespace {

// Stops at the first error.
absl::Status ForEachRow(CsvReader& reader, absl::FunctionRef<absl::Status()> take_row) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, reader.Next());
    if (!has_row) return absl::OkStatus();
    absl::Status status = reader.CheckWidth();
    if (status.ok()) status = take_row();
    if (!status.ok()) return At(reader.Place(), status);
  }
}

// A response with numbers for ids, since a file may have many millions.
struct NumberedResponse {
  int student;
  int exercise;
  double score;
  double max_score;
  int64_t micros;  // Without a time, a response counts as arriving after all that have one.

  bool operator==(const NumberedResponse&) const = default;
};

}  // namespace

absl::StatusOr<ConceptTree> ReadConcepts(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row,
                        CsvReader::Open(path, {{"concept_id"}, {"parent_id", "name"}}));
  std::vector<Concept> concepts;
  std::vector<int64_t> lines;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&] {
    concepts.push_back(
        {std::string(row["concept_id"]), std::string(row["parent_id"]), std::string(row["name"])});
    lines.push_back(row.line());
    return absl::OkStatus();
  }));
  if (concepts.empty()) return absl::InvalidArgumentError(path + " has no concepts");
  return BuildTree(std::move(concepts), [&](int node) { return row.Place(lines[node]); });
}

absl::StatusOr<LabelsByExercise> ReadLabels(const std::string& path, const ConceptTree& tree) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, {{"exercise_id", "concept_id"}}));
  LabelsByExercise labels;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("exercise_id", row["exercise_id"]));
    ABSL_ASSIGN_OR_RETURN(const int leaf, LeafForLabel(tree, row["concept_id"]));
    std::vector<int>& given = labels[std::string(row["exercise_id"])].given;
    if (!std::ranges::binary_search(given, leaf)) {
      given.insert(std::ranges::upper_bound(given, leaf), leaf);
    }
    return absl::OkStatus();
  }));
  return labels;
}

absl::StatusOr<std::vector<Pair>> ReadPairs(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, {{"student_id", "exercise_id"}}));
  std::vector<Pair> pairs;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&]() -> absl::Status {
    pairs.push_back({std::string(row["student_id"]), std::string(row["exercise_id"])});
    ABSL_RETURN_IF_ERROR(CheckId("student_id", pairs.back().student_id));
    return CheckId("exercise_id", pairs.back().exercise_id);
  }));
  return pairs;
}

absl::StatusOr<TrueProficiency> ReadTrueProficiency(const std::string& path,
                                                    const ConceptTree& tree) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row,
                        CsvReader::Open(path, {{"student_id", "concept_id", "proficiency"}}));
  TrueProficiency truth;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("student_id", row["student_id"]));
    ABSL_ASSIGN_OR_RETURN(const int leaf, LeafForLabel(tree, row["concept_id"]));
    ABSL_ASSIGN_OR_RETURN(const auto value, ParseNumber("proficiency", row["proficiency"]));
    if (!value || std::isnan(*value) || *value < 0 || *value > 1) {
      return BadField("proficiency", "must be from 0 to 1");
    }
    truth[std::string(row["student_id"])].push_back({leaf, *value});
    return absl::OkStatus();
  }));
  return truth;
}

absl::StatusOr<std::vector<std::string>> ReadPool(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, {{"exercise_id"}}));
  std::vector<std::string> ids;
  ABSL_RETURN_IF_ERROR(ForEachRow(
      row, [&] { return CheckId("exercise_id", ids.emplace_back(row["exercise_id"])); }));
  return ids;
}

absl::StatusOr<std::vector<std::vector<std::string>>> ReadEnemySets(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, CsvReader::Open(path, {{"set_id", "exercise_id"}}));
  IdIndex names;
  std::vector<std::vector<std::string>> sets;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckId("set_id", row["set_id"]));
    const int set = names.Add(row["set_id"]);
    sets.resize(names.size());
    return CheckId("exercise_id", sets[set].emplace_back(row["exercise_id"]));
  }));
  return sets;
}

absl::StatusOr<KnownCourse> ReadKnownCourse(const std::string& responses_path,
                                            const std::string& labels_path,
                                            const std::string& true_proficiency_path,
                                            const ConceptTree& tree) {
  KnownCourse course;
  if (!labels_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(course.labels, ReadLabels(labels_path, tree));
  }
  if (!true_proficiency_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(course.true_proficiency,
                          ReadTrueProficiency(true_proficiency_path, tree));
  }
  ABSL_ASSIGN_OR_RETURN(course.data, ReadDataSet(responses_path, tree, course.labels));
  return course;
}

absl::StatusOr<CsvReader> OpenResponses(const std::string& path) {
  return CsvReader::Open(path, {.required = {"student_id", "exercise_id", "score"},
                                .optional = {"max_score", "occurred_at", "event_id"}});
}

absl::StatusOr<storage::Response> ParseResponse(const CsvReader& row) {
  ABSL_RETURN_IF_ERROR(row.CheckWidth());
  ABSL_ASSIGN_OR_RETURN(const auto score, ParseNumber("score", row["score"]));
  ABSL_ASSIGN_OR_RETURN(const auto max_score, ParseNumber("max_score", row["max_score"]));
  ABSL_ASSIGN_OR_RETURN(const auto occurred_at, ParseTime("occurred_at", row["occurred_at"]));
  if (!score) return BadField("score", "is empty");
  storage::Response response{.student_id = std::string(row["student_id"]),
                             .exercise_id = std::string(row["exercise_id"]),
                             .score = *score,
                             .max_score = max_score.value_or(1),
                             .occurred_at = occurred_at,
                             .event_id = std::string(row["event_id"])};
  ABSL_RETURN_IF_ERROR(CheckResponse(response));
  return response;
}

absl::StatusOr<DataSet> ReadDataSet(const std::string& responses_path, const ConceptTree& tree,
                                    const LabelsByExercise& labels) {
  ABSL_ASSIGN_OR_RETURN(CsvReader row, OpenResponses(responses_path));
  IdIndex students;
  IdIndex exercises;
  std::vector<NumberedResponse> responses;
  absl::flat_hash_map<std::string, size_t> events;
  ABSL_RETURN_IF_ERROR(ForEachRow(row, [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const storage::Response read, ParseResponse(row));
    const NumberedResponse response{
        students.Add(read.student_id), exercises.Add(read.exercise_id), read.score, read.max_score,
        absl::ToUnixMicros(read.occurred_at.value_or(absl::InfiniteFuture()))};
    if (!read.event_id.empty()) {
      const auto [event, is_new] = events.emplace(read.event_id, responses.size());
      if (!is_new && responses[event->second] != response) {
        return BadField("event_id", "belongs to a different response above");
      }
    }
    responses.push_back(response);
    return absl::OkStatus();
  }));
  if (responses.empty()) {
    return absl::InvalidArgumentError("nothing to train on: " + responses_path +
                                      " has no responses");
  }

  std::ranges::stable_sort(responses, {}, &NumberedResponse::micros);
  DataSetBuilder builder;
  for (const NumberedResponse& response : responses) {
    builder.Add(students.ids()[response.student], exercises.ids()[response.exercise],
                response.score / response.max_score);
  }
  return std::move(builder).Build(tree, labels);
}

}  // namespace cogd
