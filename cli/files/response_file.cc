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
#include "server/errors.h"
#include "server/validation.h"
#include "storage/regrading.h"

namespace cogd {
namespace {

// A response with numbers for ids, since a file may have many millions.
struct NumberedResponse {
  int student;
  int exercise;
  double score;
  double max_score;
  int64_t micros;  // Without a time, a response counts as arriving after all that have one.
};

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
  absl::Status Add(const absl::StatusOr<storage::Response>& read) {
    ABSL_RETURN_IF_ERROR(read.status());
    if (!read->event_id.empty()) {
      const auto [event, is_new] =
          events_.emplace(read->event_id, Event{responses_.size(), read->revision});
      if (!is_new) return Repeat(*read, event->second);
    }
    responses_.push_back({students_.Add(read->student_id), exercises_.Add(read->exercise_id),
                          read->score, read->max_score,
                          absl::ToUnixMicros(read->occurred_at.value_or(absl::InfiniteFuture()))});
    return absl::OkStatus();
  }

  DataSet Build(const ConceptTree& tree, const LabelsByExercise& labels, AttemptPolicy policy) && {
    std::ranges::stable_sort(responses_, {}, &NumberedResponse::micros);
    DataSetBuilder builder;
    for (const NumberedResponse& response : responses_) {
      builder.Add(students_.ids()[response.student], exercises_.ids()[response.exercise],
                  response.score / response.max_score);
    }
    return std::move(builder).Build(tree, labels, policy);
  }

  bool empty() const { return responses_.empty(); }

 private:
  struct Event {
    size_t place;
    int64_t revision;
  };

  // As a server would take it.
  absl::Status Repeat(const storage::Response& sent, Event& event) {
    NumberedResponse& kept = responses_[event.place];
    storage::StoredResponse stored{{students_.ids()[kept.student],
                                    exercises_.ids()[kept.exercise],
                                    kept.score,
                                    kept.max_score,
                                    {},
                                    {},
                                    event.revision}};
    if (kept.micros != INT64_MAX) stored.response.occurred_at = absl::FromUnixMicros(kept.micros);
    if (ApplyRepeat(sent, stored) == storage::Outcome::kConflicting) {
      return BadField("event_id", "belongs to a different response above");
    }
    kept.score = stored.response.score;
    kept.max_score = stored.response.max_score;
    event.revision = stored.response.revision;
    return absl::OkStatus();
  }

  IdIndex students_;
  IdIndex exercises_;
  std::vector<NumberedResponse> responses_;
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

absl::StatusOr<storage::Response> ResponseFile::Parse() {
  ABSL_RETURN_IF_ERROR(rows_.CheckWidth());
  absl::StatusOr<storage::Response> response = is_wide_ ? ParseCell() : ParseRow();
  const absl::Status status = response.ok() ? CheckResponse(*response) : response.status();
  if (status.ok()) return response;
  return is_wide_ ? At(absl::StrCat("column \"", rows_.MatrixName(column_), "\""), status) : status;
}

absl::StatusOr<storage::Response> ResponseFile::ParseRow() {
  ABSL_ASSIGN_OR_RETURN(const auto score, ParseNumber("score", rows_["score"]));
  ABSL_ASSIGN_OR_RETURN(const auto max_score, ParseNumber("max_score", rows_["max_score"]));
  ABSL_ASSIGN_OR_RETURN(const auto occurred_at, times_.Parse("occurred_at", rows_["occurred_at"]));
  if (!score) return BadField("score", "is empty");
  // A made id would store a listed response again, in place of regrading it.
  if (rows_["event_id"].empty() && !IsMissing(rows_["score_revision"])) {
    return BadField("score_revision", "needs an event_id; to store a new response, leave it empty");
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t revision, ParseRevision(rows_["score_revision"]));
  return storage::Response{.student_id = std::string(rows_["student_id"]),
                           .exercise_id = std::string(rows_["exercise_id"]),
                           .score = *score,
                           .max_score = max_score.value_or(max_score_),
                           .occurred_at = occurred_at,
                           .event_id = std::string(rows_["event_id"]),
                           .revision = revision};
}

absl::StatusOr<storage::Response> ResponseFile::ParseCell() const {
  const std::optional<double> score =
      ParseNumber("score", rows_.MatrixCell(column_)).value_or(std::nullopt);
  if (!score) {
    return BadCell("score", rows_.MatrixCell(column_),
                   "is not a plain number; if the column is no exercise, use --ignore-column");
  }
  return storage::Response{.student_id = std::string(rows_["student_id"]),
                           .exercise_id = rows_.MatrixName(column_),
                           .score = *score,
                           .max_score = max_score_};
}

absl::StatusOr<DataSet> ReadDataSet(const CourseFiles& files, const ConceptTree& tree,
                                    const LabelsByExercise& labels) {
  ABSL_ASSIGN_OR_RETURN(ResponseFile file, ResponseFile::Open(files));
  ResponseList responses;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_more, file.Next());
    if (!has_more) break;
    if (const absl::Status status = responses.Add(file.Parse()); !status.ok()) {
      return At(file.rows().Place(), status);
    }
  }
  if (responses.empty()) {
    return absl::InvalidArgumentError("nothing to train on: " + file.rows().name() +
                                      " has no responses");
  }
  return std::move(responses).Build(tree, labels, files.attempt_policy);
}

}  // namespace cogd
