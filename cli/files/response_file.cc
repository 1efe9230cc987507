#include "cli/files/response_file.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <utf8_validity.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/files/cells.h"
#include "cli/files/sheet_survey.h"
#include "cli/files/time_parser.h"
#include "validation/checks.h"
#include "validation/errors.h"
#include "validation/response_details.h"

namespace cogd {
namespace {

absl::StatusOr<int64_t> ParseRevision(std::string_view cell) {
  if (int64_t whole = 0; absl::SimpleAtoi(cell, &whole) && whole >= 0) return whole;
  constexpr double kMaxExact = 9e15;
  const double number = ParseNumber("score_revision", cell).value_or(-1).value_or(0);
  if (number >= 0 && number < kMaxExact && number == std::floor(number))
    return static_cast<int64_t>(number);
  return BadCell("score_revision", cell, "is not a whole number from 0");
}

absl::Status ReadDetails(const TableReader& row, Response& response) {
  absl::Status status;
  ForEachField(
      [&](const ResponseField& field, auto& member) {
        if (!field.is_detail) return;
        member = {};
        if (!row.Has(field.name)) return;
        const absl::StatusOr<std::optional<double>> value =
            ParseNumber(field.name, row[field.name]);
        status.Update(value.status());
        if (const std::optional<double> given = value.value_or(std::nullopt)) {
          status.Update(SetDetail(field, member, *given));
        }
      },
      response);
  return status;
}

Columns ColumnsOf(const CourseFiles& files, const Platform* named) {
  Columns columns{
      .required = {"student_id", "exercise_id", "score"},
      .optional = WithDetailNames(
          {"max_score", "occurred_at", "order_id", "event_id", "score_revision", "choice"}),
      .aliases = files.aliases,
      .ignored = files.ignored_columns,
      .has_no_header = files.has_no_header,
      .remedies =
          "; if all rows have the same one, give it as in --value student_id=me; if there is no "
          "header, give --no-header, and number the columns as in --column student_id=1",
      .values = files.values};
  if (named != nullptr ? named->is_sheet() : files.has_wide_responses) {
    columns.required = {"student_id"};
    columns.optional = {"occurred_at", "order_id"};
    // In a sheet, this column has the version of the paper.
    if (named == nullptr) columns.optional.emplace_back("exercise_id");
    // An alias may be meant for another file, and a time left among the exercises is refused.
    columns.requires_aliased = named != nullptr;
    columns.matrix_letter = 'e';
    columns.has_no_ids = files.has_no_ids;
  } else if (named != nullptr) {
    columns.optional.insert(columns.optional.end(), {"try_number", "time_zone"});
  }
  // Names are stored only where somebody asks for that.
  if (files.aliases.contains("student_name")) columns.optional.emplace_back("student_name");
  columns.repeatable = "student_name";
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

// Returns the platform whose export this is, or null.
absl::StatusOr<const Platform*> CheckPlatform(const TableReader& rows, const Platform* named,
                                              bool is_sheet, Account& account) {
  const Platform* like = PlatformLike(rows.headings());
  if (like == nullptr || like == named) return named;
  if (named != nullptr) return At(rows.name(), absl::InvalidArgumentError(AdviceFor(*like)));
  if (is_sheet) {
    ABSL_RETURN_IF_ERROR(At(rows.name(), CheckReadsAlike(rows, *like)));
  }
  account.Warn(rows.name(), AdviceFor(*like));
  return like;
}

// A user may have named the columns by the cells of the first response, which would be lost.
absl::Status RefuseDataAsHeader(const TableReader& list) {
  for (const size_t place : list.PlacesOf("score")) {
    const std::string& heading = list.headings()[place];
    if (list.header().is_made_up || !ParseNumber("score", heading).ok()) continue;
    return At(list.Place(),
              BadCell("heading", heading,
                      "is a score; if there is no header, give --no-header, and number the columns "
                      "as in --column student_id=1"));
  }
  return absl::OkStatus();
}

// A wrong zone or clock also moves the times that look possible, so none of the file is used.
absl::Status RefuseImpossibleTime(const TableReader& row, ResponseTime time) {
  absl::Status status = CheckAnswerTime(time);
  if (status.ok()) return status;
  const bool is_future = absl::FromUnixMicros(time.unix_micros) > absl::Now();
  return At(row.Place(),
            absl::InvalidArgumentError(absl::StrCat(
                status.message(), "; none of the file was used",
                is_future ? "; name the zone of local times as in --time-zone Asia/Tokyo" : "")));
}

// The platform's column of finishing times is also the time of the responses.
absl::StatusOr<std::optional<size_t>> FindFinish(const Platform* platform, const Columns& wanted,
                                                 TableReader& rows) {
  if (platform == nullptr || platform->find_finish == nullptr) return std::nullopt;
  const std::optional<size_t> place = platform->find_finish(rows.headings());
  if (!place) {
    const std::span<const size_t> named = rows.PlacesOf("occurred_at");
    return named.empty() ? std::nullopt : std::optional(named[0]);
  }
  if (!rows.Has("occurred_at") && !rows.IsUsed(*place) &&
      !wanted.Ignores(rows.headings()[*place])) {
    ABSL_RETURN_IF_ERROR(rows.UseAs("occurred_at", *place));
  }
  return place;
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
      unused_(is_sheet() ? UnusedColumns() : UnusedColumns(rows_, files)) {}

absl::StatusOr<ResponseFile> ResponseFile::Open(const CourseFiles& files, Account& account) {
  const Platform* named = PlatformNamed(files.platform);
  const Columns wanted = ColumnsOf(files, named);
  const bool is_sheet = wanted.matrix_letter != 0;
  if (is_sheet && files.values.contains("student_id")) {
    return absl::InvalidArgumentError(
        "a sheet has a student in each row, so --value cannot give student_id");
  }
  ABSL_ASSIGN_OR_RETURN(TableReader rows,
                        TableReader::Open(files.responses, wanted, files.options));
  ABSL_RETURN_IF_ERROR(RefuseDataAsHeader(rows));
  ABSL_ASSIGN_OR_RETURN(const Platform* platform, CheckPlatform(rows, named, is_sheet, account));
  ABSL_ASSIGN_OR_RETURN(const auto finish_place, FindFinish(platform, wanted, rows));

  ABSL_ASSIGN_OR_RETURN(AnswerKey key, ReadAnswerKey(files));
  std::vector<ExerciseColumn> columns;
  SheetSurvey survey;
  if (is_sheet) {
    auto found = FindExerciseColumns(rows, platform, files);
    ABSL_RETURN_IF_ERROR(At(rows.Place(), found.status()));
    columns = *std::move(found);
    ABSL_ASSIGN_OR_RETURN(survey, SurveySheet(rows, files, platform, columns, account));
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
  ResponseFile file(files, std::move(rows), platform, std::move(columns), std::move(survey.lines),
                    std::move(scores));
  file.finish_place_ = finish_place;
  for (const ExerciseColumn& column : file.columns_) {
    const std::string& heading = file.rows_.headings()[column.place];
    if (heading == column.id + ".0") file.respelled_ids_.emplace("exercise_id", heading);
  }
  return file;
}

bool ResponseFile::numbers_exercises() const {
  if (platform_ != nullptr) return platform_->numbers_exercises;
  if (!is_sheet()) {
    const std::span<const size_t> places = rows_.PlacesOf("exercise_id");
    return places.size() == 1 &&
           Matches(rows_.headings()[places[0]],
                   R"((q|question|item|problem|task|exercise)[ _.]*(number|num|no\.?|nr\.?|#))");
  }
  const auto has_number = [](std::string_view digits) {
    return [pattern = absl::StrCat(R"((q|question|item|problem|task|exercise|points?)?[ _.#-]*)",
                                   digits, R"([a-z]?( *[/(\[].*)?)")](
               const ExerciseColumn& column) { return Matches(column.id, pattern); };
  };
  return rows_.header().is_made_up || (std::ranges::any_of(columns_, has_number("0*1")) &&
                                       std::ranges::all_of(columns_, has_number(R"(\d+)")));
}

absl::Status ResponseFile::ForEach(Take take, Account& account) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, rows_.Next());
    if (!has_row) break;
    if (skipped_lines_.contains(rows_.line())) continue;
    if (IsLeftOut()) {
      ++left_out_;
    } else {
      ABSL_RETURN_IF_ERROR(TakeRow(take));
    }
  }
  Report(account);
  return absl::OkStatus();
}

absl::Status ResponseFile::TakeRow(Take take) {
  const absl::Status row_status = ReadRowFacts();
  const std::string_view named = rows_["exercise_id"];
  if (!is_sheet()) {
    ABSL_RETURN_IF_ERROR(unused_.CheckFullScore(rows_));
    return TakeScore(rows_["score"], named, nullptr, row_status, take);
  }
  const std::string version = named.empty() ? "" : absl::StrCat(named, "/");
  std::string id;
  for (const ExerciseColumn& column : columns_) {
    absl::Status status = row_status;
    if (column.time_place) {
      const absl::StatusOr<ResponseTime> time =
          ParseTime("occurred_at", rows_.CellAt(*column.time_place), files_->times);
      response_.event.response.time = time.value_or(ResponseTime{});
      status.Update(time.status());
    }
    id.assign(version).append(column.id);
    ABSL_RETURN_IF_ERROR(TakeScore(column.ScoreIn(rows_), id, &column, status, take));
  }
  return absl::OkStatus();
}

void ResponseFile::Report(Account& account) const {
  const auto note = [&](std::string_view text) { account.Note(rows_.name(), text); };
  account.AddColumns(rows_);
  if (unanswered_ > 0) note(Counted(unanswered_, is_sheet() ? "cell" : "row") + " had no answer");
  if (left_out_ > 0) {
    note(absl::StrCat(
        "left out ", Counted(left_out_, "row"),
        is_sheet() ? " without a finished attempt" : " besides the first tries at the steps"));
  }
  if (penalties_ > 0) note("read " + Counted(penalties_, "negative mark") + " as 0");
  for (const auto& [column, written] : respelled_ids_) {
    note(absl::StrCat("read ", column, " ", Quoted(written), " as ", Quoted(IdIn(written)),
                      ", and others alike"));
  }
  if (platform_ != nullptr && !platform_->remark.empty()) note(platform_->remark);
}

bool ResponseFile::IsLeftOut() const {
  if (finish_place_) return IsMissing(rows_.CellAt(*finish_place_));
  return !files_->platform.empty() && rows_.Has("try_number") &&
         ParseNumber("try_number", rows_["try_number"]).value_or(1) != 1;
}

absl::Status ResponseFile::CheckSpelling(std::string_view column) {
  const std::string_view written = rows_.AsWritten(column);
  if (!written.empty() && IdIn(written).size() == written.size()) return absl::OkStatus();
  const std::string_view id = rows_[column];
  if (id.empty() && !written.empty()) {
    return BadCell(column, written, "means that there is none; if it is an id, give --literal-ids");
  }
  if (id != written) respelled_ids_.try_emplace(column, written);
  return id.empty() && rows_.Has(column) ? BadField(column, "is empty") : absl::OkStatus();
}

absl::Status ResponseFile::ReadRowFacts() {
  ABSL_RETURN_IF_ERROR(rows_.CheckWidth());
  ABSL_RETURN_IF_ERROR(CheckSpelling("student_id"));
  ABSL_RETURN_IF_ERROR(CheckSpelling("exercise_id"));
  ResponseEvent& event = response_.event;
  event.student_id = rows_["student_id"];
  // A name may be in several columns.
  std::string name;
  for (const size_t place : rows_.PlacesOf("student_name")) {
    const std::string_view part = rows_.CellAt(place);
    absl::StrAppend(&name, name.empty() || part.empty() ? "" : " ", part);
  }
  if (!name.empty()) {
    ABSL_RETURN_IF_ERROR(CheckStudentName(event.student_id, name));
    student_names_[event.student_id] = name;
  }
  event.event_id = rows_["event_id"];
  event.revision = 0;
  ABSL_ASSIGN_OR_RETURN(event.response.time, ParseTime("occurred_at", rows_["occurred_at"],
                                                       files_->times, rows_["time_zone"]));
  if (const std::string_view revision = rows_["score_revision"]; !IsMissing(revision)) {
    // With a generated event id, a listed response would be stored again instead of being regraded.
    if (event.event_id.empty()) {
      return BadField("score_revision",
                      "needs an event_id; to store a new response, leave it empty");
    }
    ABSL_ASSIGN_OR_RETURN(event.revision, ParseRevision(revision));
  }
  ABSL_RETURN_IF_ERROR(ReadDetails(rows_, event.response));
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
  ABSL_ASSIGN_OR_RETURN(const ResponseTime time, ParseTime("order_id", cell, files_->times));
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
  ABSL_RETURN_IF_ERROR(RefuseImpossibleTime(rows_, response_.event.response.time));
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
  if (!score) return false;
  if (column != nullptr && score->points == 0 &&
      (score->max_score == 0 || column->IsSkippedIn(rows_))) {
    return false;
  }
  const bool is_penalty = score->points < 0 && platform_ != nullptr && platform_->has_penalties;
  if (is_penalty) ++penalties_;
  response_.event.response.score = is_penalty ? 0 : score->points;
  response_.event.response.max_score = score->max_score;
  response_.event.choice = rows_["choice"];
  // A longer answer is free text, and no option.
  if (response_.event.choice.empty() && scores_.HasKey(exercise_id) && cell.size() <= kMaxIdBytes) {
    response_.event.choice = IdIn(cell);
  }
  ABSL_RETURN_IF_ERROR(CheckEvent(response_.event));
  return true;
}

}  // namespace cogd
