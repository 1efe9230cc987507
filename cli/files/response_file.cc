#include "cli/files/response_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/made_event_ids.h"
#include "validation/checks.h"
#include "validation/errors.h"
#include "validation/regrading.h"

namespace cogd {
namespace {

absl::StatusOr<int64_t> ParseRevision(std::string_view cell) {
  constexpr double kMaxExact = 9e15;
  const double number =
      IsMissing(cell) ? 0 : ParseNumber("score_revision", cell).value_or(-1).value_or(0);
  if (number >= 0 && number < kMaxExact && number == std::floor(number))
    return static_cast<int64_t>(number);
  return BadCell("score_revision", cell, "is not a whole number from 0");
}

class ResponseList {
 public:
  // `row` is the response's ResponseFile::Context.
  absl::Status Add(absl::StatusOr<ResponseEvent> read, std::span<const std::string> row) {
    ABSL_RETURN_IF_ERROR(read.status());
    // An import stores rows with one made id once. Rows of just a student, an exercise and a score
    // are all attempts of their own, so a large plain file is spared the cost of the ids.
    if (read->event_id.empty() && row.size() > 3) read->event_id = made_ids_.For(*read, row);
    if (!read->event_id.empty()) {
      const auto [event, is_new] =
          events_.emplace(read->event_id, Event{rows_.size(), read->revision});
      if (!is_new) return Repeat(*read, event->second);
    }
    rows_.push_back({students_.Add(read->student_id),
                     read->response.WithExercise(exercises_.Add(read->response.exercise))});
    return absl::OkStatus();
  }

  DataSet Build(const ConceptTree& tree, const LabelsByExercise& labels, AttemptPolicy policy) && {
    // A response without a time counts as arriving after all that have one.
    std::ranges::stable_sort(rows_, {}, [](const Row& row) -> int64_t {
      return row.response.time.is_given ? row.response.time.unix_micros : INT64_MAX;
    });
    DataSetBuilder builder;
    for (const Row& row : rows_) builder.Add(students_.ids()[row.student], Named(row));
    rows_ = std::vector<Row>();
    return std::move(builder).Build(tree, labels, policy);
  }

  bool empty() const { return rows_.empty(); }

 private:
  // Ids are replaced by numbers, since a file may have many millions of rows.
  struct Row {
    int student;
    NumberedResponse response;
  };

  struct Event {
    size_t place;
    int64_t revision;
  };

  Response Named(const Row& row) const {
    return row.response.WithExercise(exercises_.ids()[row.response.exercise]);
  }

  // Treats a repeated event id as a server would.
  absl::Status Repeat(const ResponseEvent& sent, Event& event) {
    Row& kept = rows_[event.place];
    StoredEvent stored{{students_.ids()[kept.student], Named(kept), {}, event.revision}};
    if (ApplyRepeat(sent, stored) == EventOutcome::kConflicting) {
      return BadField("event_id", "belongs to a different response above");
    }
    kept.response = stored.event.response.WithExercise(kept.response.exercise);
    event.revision = stored.event.revision;
    return absl::OkStatus();
  }

  IdIndex students_;
  IdIndex exercises_;
  std::vector<Row> rows_;
  MadeEventIds made_ids_;
  absl::flat_hash_map<std::string, Event> events_;
};

}  // namespace

ResponseFile::ResponseFile(CsvReader rows, const CourseFiles& files)
    : rows_(std::move(rows)),
      times_(files.date_order),
      max_score_(files.max_score),
      is_wide_(files.has_wide_responses),
      column_(rows_.matrix_width()) {}

absl::StatusOr<ResponseFile> ResponseFile::Open(const CourseFiles& files) {
  const CsvReader::Columns list = {
      .required = {"student_id", "exercise_id", "score"},
      .optional = {"max_score", "occurred_at", "event_id", "score_revision"},
      .aliases = files.aliases};
  const CsvReader::Columns wide = {.required = {"student_id"},
                                   .aliases = files.aliases,
                                   .is_matrix = true,
                                   .ignored = files.ignored_columns};
  ABSL_ASSIGN_OR_RETURN(CsvReader rows,
                        CsvReader::Open(files.responses, files.has_wide_responses ? wide : list));
  return ResponseFile(std::move(rows), files);
}

absl::StatusOr<bool> ResponseFile::Next() {
  if (!is_wide_) return rows_.Next();
  do {
    if (++column_ < rows_.matrix_width()) continue;
    ABSL_ASSIGN_OR_RETURN(const bool has_row, rows_.Next());
    if (!has_row) return false;
    column_ = 0;
  } while (IsMissing(rows_.MatrixCell(column_)));
  return true;
}

absl::StatusOr<ResponseEvent> ResponseFile::Parse() {
  ABSL_RETURN_IF_ERROR(rows_.CheckWidth());
  absl::StatusOr<ResponseEvent> response = is_wide_ ? ParseCell() : ParseRow();
  const absl::Status status = response.ok() ? CheckEvent(*response) : response.status();
  if (status.ok()) return response;
  return is_wide_ ? At(absl::StrCat("column \"", rows_.MatrixName(column_), "\""), status) : status;
}

absl::StatusOr<ResponseEvent> ResponseFile::ParseRow() {
  ABSL_ASSIGN_OR_RETURN(const auto score, ParseNumber("score", rows_["score"]));
  ABSL_ASSIGN_OR_RETURN(const auto max_score, ParseNumber("max_score", rows_["max_score"]));
  ABSL_ASSIGN_OR_RETURN(const ResponseTime time,
                        times_.ParseResponseTime("occurred_at", rows_["occurred_at"]));
  if (!score) return BadField("score", "is empty");
  // With a generated event id, a listed response would be stored again instead of being regraded.
  if (rows_["event_id"].empty() && !IsMissing(rows_["score_revision"])) {
    return BadField("score_revision", "needs an event_id; to store a new response, leave it empty");
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t revision, ParseRevision(rows_["score_revision"]));
  return ResponseEvent{
      .student_id = std::string(rows_["student_id"]),
      .response = {std::string(rows_["exercise_id"]), *score, max_score.value_or(max_score_), time},
      .event_id = std::string(rows_["event_id"]),
      .revision = revision};
}

absl::StatusOr<ResponseEvent> ResponseFile::ParseCell() const {
  const std::optional<double> score =
      ParseNumber("score", rows_.MatrixCell(column_)).value_or(std::nullopt);
  if (!score) {
    return BadCell("score", rows_.MatrixCell(column_),
                   "is not a plain number; if the column is no exercise, use --ignore-column");
  }
  return ResponseEvent{.student_id = std::string(rows_["student_id"]),
                       .response = {rows_.MatrixName(column_), *score, max_score_}};
}

absl::StatusOr<DataSet> ReadDataSet(const CourseFiles& files, const ConceptTree& tree,
                                    const LabelsByExercise& labels) {
  if (files.responses.empty()) return DataSetBuilder().Build(tree, labels, files.attempt_policy);
  ABSL_ASSIGN_OR_RETURN(ResponseFile file, ResponseFile::Open(files));
  ResponseList responses;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_more, file.Next());
    if (!has_more) break;
    if (const absl::Status status = responses.Add(file.Parse(), file.Context()); !status.ok()) {
      return At(file.rows().Place(), status);
    }
  }
  if (responses.empty() && files.exercises.empty()) {
    return absl::InvalidArgumentError("nothing to train on: " + file.rows().name() +
                                      " has no responses");
  }
  return std::move(responses).Build(tree, labels, files.attempt_policy);
}

}  // namespace cogd
