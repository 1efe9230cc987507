#include "cli/files/response_file.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <utf8_validity.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/files/cells.h"
#include "cli/files/sheet_survey.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<int64_t> ParseRevision(std::string_view cell) {
  constexpr double kMaxExact = 9e15;
  const double number = ParseNumber("score_revision", cell).value_or(-1).value_or(0);
  if (number >= 0 && number < kMaxExact && number == std::floor(number))
    return static_cast<int64_t>(number);
  return BadCell("score_revision", cell, "is not a whole number from 0");
}

Columns ColumnsOf(const CourseFiles& files, const Platform* named) {
  Columns columns{
      .required = {"student_id", "exercise_id", "score"},
      .optional = {"max_score", "occurred_at", "order_id", "event_id", "score_revision"},
      .aliases = files.aliases,
      .ignored = files.ignored_columns};
  if (named != nullptr ? named->is_sheet() : files.has_wide_responses) {
    columns.required = {"student_id"};
    columns.optional = {"occurred_at", "order_id"};
    // An alias may be meant for another file, and a time left among the exercises is refused.
    columns.requires_aliased = named != nullptr;
    columns.matrix_letter = 'e';
    columns.has_no_ids = files.has_no_ids;
    columns.has_no_header = files.has_no_header;
  } else if (named != nullptr) {
    columns.optional.emplace_back("try_number");
  }
  columns.advice = [named](const Cells& header) {
    const Platform* like = PlatformLike(header);
    return like == nullptr || like == named ? "" : AdviceFor(*like);
  };
  return WithHeadingsOf(named, std::move(columns));
}

// Without --from, a platform's sheet is read only if the flags make the same exercises of it.
absl::Status CheckReadsAlike(const TableReader& sheet, const Platform& like) {
  const auto is_exercise = [&](size_t place) {
    return Matches(sheet.headings()[place], like.exercise_heading);
  };
  if (like.full_scores == FullScores::kInHeading &&
      std::ranges::all_of(sheet.other_places(), is_exercise)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(AdviceFor(like));
}

}  // namespace

Columns WithHeadingsOf(const Platform* platform, Columns columns) {
  if (platform != nullptr) {
    columns.known = platform->columns;
    columns.passed_over = platform->passed_over;
  }
  return columns;
}

void SetExerciseId(const CourseFiles& files, std::string_view in_file, std::string& id) {
  id.clear();
  if (!in_file.empty()) id.append(files.exercise_prefix).append(in_file);
  if (files.platform.empty() || id.size() <= kMaxIdBytes) return;
  const std::string ending = std::format("~{:016x}", XXH3_64bits(id.data(), id.size()));
  id.resize(kMaxIdBytes - ending.size());
  id.resize(utf8_range::SpanStructurallyValid(id));
  id += ending;
}

ResponseFile::ResponseFile(const CourseFiles& files, TableReader rows, const Platform* platform,
                           std::vector<ExerciseColumn> columns, std::set<int64_t> skipped_lines,
                           ScoreReader scores)
    : files_(&files),
      rows_(std::move(rows)),
      platform_(platform),
      columns_(std::move(columns)),
      skipped_lines_(std::move(skipped_lines)),
      scores_(std::move(scores)),
      times_(files.date_order),
      unused_(is_sheet() ? UnusedColumns() : UnusedColumns(rows_, files)) {}

absl::StatusOr<ResponseFile> ResponseFile::Open(const CourseFiles& files, Account& account) {
  const Platform* named = PlatformNamed(files.platform);
  const Columns wanted = ColumnsOf(files, named);
  const bool is_sheet = wanted.matrix_letter != 0;
  ABSL_ASSIGN_OR_RETURN(TableReader rows,
                        TableReader::Open(files.responses, wanted, files.options));
  const Platform* like = PlatformLike(rows.headings());
  if (named != nullptr && like != nullptr && like != named) {
    return At(rows.name(), absl::InvalidArgumentError(AdviceFor(*like)));
  }
  if (named == nullptr && like != nullptr) {
    if (is_sheet) {
      ABSL_RETURN_IF_ERROR(At(rows.name(), CheckReadsAlike(rows, *like)));
    }
    account.Warn(rows.name(), AdviceFor(*like));
  }
  const Platform* platform = named != nullptr ? named : like;

  ABSL_ASSIGN_OR_RETURN(AnswerKey key, ReadAnswerKey(files));
  std::vector<ExerciseColumn> columns;
  SheetSurvey survey;
  if (is_sheet) {
    auto found = FindExerciseColumns(rows, platform, files.full_scores);
    ABSL_RETURN_IF_ERROR(At(rows.Place(), found.status()));
    columns = *std::move(found);
    ABSL_ASSIGN_OR_RETURN(survey, SurveySheet(rows, files, columns, account));
    key.merge(survey.key);
  }
  if (rows.header().ids == RowIds::kNone) {
    account.Warn(rows.name(),
                 "the students have no ids and are numbered from 1, as those of any "
                 "other such file would be");
  }
  ScoreWords words = files.score_words;
  if (platform != nullptr) words.insert(platform->words.begin(), platform->words.end());
  ScoreReader scores(std::move(words), std::move(key), files.max_score,
                     !is_sheet && named == nullptr);
  return ResponseFile(files, std::move(rows), platform, std::move(columns), std::move(survey.lines),
                      std::move(scores));
}

absl::Status ResponseFile::ForEach(Take take, Account& account) {
  int64_t left_out = 0;
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, rows_.Next());
    if (!has_row) break;
    if (skipped_lines_.contains(rows_.line())) continue;
    if (IsLeftOut()) {
      ++left_out;
      continue;
    }
    const absl::Status status = ReadRowFacts();
    if (!is_sheet()) {
      ABSL_RETURN_IF_ERROR(unused_.CheckFullScore(rows_));
      ABSL_RETURN_IF_ERROR(TakeScore(rows_["score"], rows_["exercise_id"], nullptr, status, take));
    }
    for (const ExerciseColumn& column : columns_) {
      ABSL_RETURN_IF_ERROR(TakeScore(rows_.CellAt(column.place), column.id, &column, status, take));
    }
  }
  account.AddColumns(rows_);
  if (unanswered_ > 0)
    account.Note(rows_.name(),
                 Counted(unanswered_, is_sheet() ? "cell" : "row") + " had no answer");
  if (left_out > 0) {
    account.Note(rows_.name(), absl::StrCat("left out ", Counted(left_out, "row"),
                                            is_sheet() ? " without a finished attempt"
                                                       : " besides the first tries at the steps"));
  }
  return absl::OkStatus();
}

bool ResponseFile::IsLeftOut() const {
  if (files_->platform.empty()) return false;
  if (rows_.Has("try_number"))
    return ParseNumber("try_number", rows_["try_number"]).value_or(1) != 1;
  return platform_->needs_time && rows_.Has("occurred_at") && IsMissing(rows_["occurred_at"]);
}

absl::Status ResponseFile::ReadRowFacts() {
  ABSL_RETURN_IF_ERROR(rows_.CheckWidth());
  ResponseEvent& event = response_.event;
  event.student_id = rows_["student_id"];
  event.event_id = rows_["event_id"];
  event.revision = 0;
  ABSL_ASSIGN_OR_RETURN(event.response.time,
                        times_.ParseResponseTime("occurred_at", rows_["occurred_at"]));
  if (const std::string_view revision = rows_["score_revision"]; !IsMissing(revision)) {
    // With a generated event id, a listed response would be stored again instead of being regraded.
    if (event.event_id.empty()) {
      return BadField("score_revision",
                      "needs an event_id; to store a new response, leave it empty");
    }
    ABSL_ASSIGN_OR_RETURN(event.revision, ParseRevision(revision));
  }
  const bool needs_marks = event.event_id.empty() && !event.response.time.is_given;
  response_.marks = needs_marks ? unused_.MarksOf(rows_) : RowMarks();
  return ReadOrder();
}

absl::Status ResponseFile::ReadOrder() {
  const std::string_view cell = rows_["order_id"];
  response_.order = std::nullopt;
  if (IsMissing(cell)) return absl::OkStatus();
  if (double number = 0; absl::SimpleAtod(cell, &number) && std::isfinite(number)) {
    response_.order = number;
    return absl::OkStatus();
  }
  // A column that merely has this name may hold something else, such as a purchase's id.
  if (!files_->aliases.contains("order_id")) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const ResponseTime time, times_.ParseResponseTime("order_id", cell));
  response_.order = static_cast<double>(time.unix_micros);
  return absl::OkStatus();
}

absl::Status ResponseFile::TakeScore(std::string_view cell, std::string_view exercise_id,
                                     const ExerciseColumn* column, const absl::Status& row_status,
                                     Take take) {
  // In a list's row that is too wide, the cell may not be the score.
  if (scores_.IsNoAnswer(cell) &&
      (row_status.ok() || column != nullptr || rows_.CheckWidth().ok())) {
    ++unanswered_;
    return absl::OkStatus();
  }
  SetExerciseId(*files_, exercise_id, response_.event.response.exercise);
  if (!row_status.ok()) return take(response_, row_status);
  const absl::StatusOr<bool> is_graded = ReadScore(cell, exercise_id, column);
  if (is_graded.value_or(true)) return take(response_, is_graded.status());
  ++unanswered_;
  return absl::OkStatus();
}

absl::StatusOr<bool> ResponseFile::ReadScore(std::string_view cell, std::string_view exercise_id,
                                             const ExerciseColumn* column) {
  std::optional<double> max_score = column != nullptr ? column->max_score : std::nullopt;
  std::string_view max_cell = rows_["max_score"];
  if (column != nullptr && column->max_score_place)
    max_cell = rows_.CellAt(*column->max_score_place);
  if (!max_cell.empty()) {
    ABSL_ASSIGN_OR_RETURN(max_score, ParseNumber("max_score", max_cell));
  }
  ABSL_ASSIGN_OR_RETURN(const std::optional<Score> score,
                        scores_.Read(cell, exercise_id, max_score));
  if (!score || (column != nullptr && score->points == 0 && score->max_score == 0)) return false;
  response_.event.response.score = score->points;
  response_.event.response.max_score = score->max_score;
  ABSL_RETURN_IF_ERROR(CheckEvent(response_.event));
  return true;
}

}  // namespace cogd
