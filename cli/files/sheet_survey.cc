#include "cli/files/sheet_survey.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"
#include "cli/files/suspect_ids.h"
#include "cli/files/total_columns.h"
#include "cli/files/ungraded_zeros.h"
#include "validation/errors.h"

namespace cogd {
namespace {

enum class RowKind : uint8_t { kStudent, kKey, kFullScores, kSummary, kIgnored };

class Surveyor {
 public:
  Surveyor(const TableReader& row, const CourseFiles& files, const Platform* platform,
           std::vector<ExerciseColumn>& columns)
      : row_(&row), files_(&files), columns_(&columns), totals_(columns) {
    if (platform != nullptr && !platform->wrong_count.empty()) {
      zeros_.emplace(row, columns, platform->wrong_count);
    }
    if (files.has_same_exercises || row.Has("exercise_id")) return;
    for (size_t place = 0; place < row.headings().size(); ++place) {
      if (Matches(row.headings()[place],
                  "((key|test|exam|quiz|paper)[ _]?)?(version|variant)|(test|exam)[ _]?form")) {
        versions_[place] = "";
      }
    }
  }

  absl::Status TakeRow(Account& account) {
    const std::string_view id = NameOfRow();
    last_kind_ = KindOf(id);
    if (last_kind_ == RowKind::kStudent) {
      totals_.Add(*row_);
      ABSL_RETURN_IF_ERROR(CheckVersion());
      return zeros_ ? zeros_->CheckRow() : absl::OkStatus();
    }
    survey_.lines.insert(row_->line());
    if (last_kind_ == RowKind::kIgnored) return absl::OkStatus();
    if (last_kind_ == RowKind::kSummary) {
      summaries_.emplace_back(id);
      return absl::OkStatus();
    }
    const bool is_key = last_kind_ == RowKind::kKey;
    if (std::exchange(is_key ? has_key_ : has_full_scores_, true)) {
      return BadCell("row", id, "is the second of its kind; keep one");
    }
    account.Note(row_->name(), absl::StrCat("the row ", Quoted(id), " has the ",
                                            is_key ? "right answers" : "full scores"));
    for (ExerciseColumn& column : *columns_) {
      const std::string_view cell = row_->CellAt(column.place);
      if (is_key && !cell.empty()) survey_.key[column.id] = cell;
      if (is_key || IsMissing(cell)) continue;
      ABSL_ASSIGN_OR_RETURN(column.max_score, ParseNumber("max_score", cell));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<SheetSurvey> Finish(Account& account) {
    if (!files_->key_row.empty() && !has_key_)
      return BadCell("--key-row", files_->key_row, "is no row's id");
    if (!files_->full_score_row.empty() && !has_full_scores_) {
      return BadCell("--max-score-row", files_->full_score_row, "is no row's id");
    }
    if (files_->platform.empty()) {
      ABSL_RETURN_IF_ERROR(
          totals_.Refuse(has_key_ || !files_->answer_key.empty() || !files_->score_words.empty()));
    }
    if (has_key_ && row_->Has("exercise_id")) {
      return absl::InvalidArgumentError(
          "one row of right answers cannot serve several versions; give --answer-key, with ids "
          "such "
          "as A/Q1, and leave the row out with --ignore-row");
    }
    if (zeros_) zeros_->Warn(account);
    if (!summaries_.empty()) {
      account.Note(row_->name(), "left out as averages or totals: " + SomeOf(summaries_));
    }
    return std::move(survey_);
  }

 private:
  // A row that is no student's may have its name in another column.
  std::string_view NameOfRow() const {
    if (const std::string_view id = (*row_)["student_id"]; !id.empty()) return id;
    const auto first = std::ranges::find_if_not(row_->cells(), IsMissing);
    return first == row_->cells().end() ? std::string_view() : std::string_view(*first);
  }

  // The versions of a paper have different questions under the same numbers.
  absl::Status CheckVersion() {
    for (auto& [place, first] : versions_) {
      const std::string_view version = row_->CellAt(place);
      if (first.empty()) first = version;
      if (version.empty() || version == first) continue;
      const std::string& heading = row_->headings()[place];
      return BadCell(
          "column", heading,
          absl::StrCat("has several versions of the paper; keep their questions apart with "
                       "--column \"exercise_id=",
                       heading, "\", or give --same-exercises if each column has one question"));
    }
    return absl::OkStatus();
  }

  // Key, Max and Min are also people's names, so they need more than the id.
  RowKind KindOf(std::string_view id) const {
    const auto is_named = [&](const std::string& name) {
      return !name.empty() && absl::EqualsIgnoreCase(id, name);
    };
    if (is_named(files_->key_row)) return RowKind::kKey;
    if (is_named(files_->full_score_row)) return RowKind::kFullScores;
    if (IsAmong(id, files_->ignored_rows)) return RowKind::kIgnored;
    if ((*row_)["student_id"].empty() && std::ranges::any_of(row_->cells(), NamesSummary)) {
      return RowKind::kSummary;
    }
    if (!files_->platform.empty())
      return NamesSummary(id) && absl::StrContains(id, ' ') ? RowKind::kSummary : RowKind::kStudent;
    if (files_->key_row.empty() &&
        (id == "KEY" || Matches(id, "(answer[ _]?key|(correct|right)[ _]answers?):?") ||
         (absl::EqualsIgnoreCase(id, "key") && HasLetters()))) {
      return RowKind::kKey;
    }
    if (files_->full_score_row.empty() &&
        Matches(id, R"((max(imum|\.)?[ _](score|points|marks?)s?|(points|marks)[ _]possible|)"
                    R"(possible[ _]points|full[ _](marks?|scores?)|out[ _]of):?)")) {
      return RowKind::kFullScores;
    }
    const bool is_summary =
        NamesSummary(id) || (last_kind_ == RowKind::kSummary && Matches(id, "max|min|sd"));
    return is_summary ? RowKind::kSummary : RowKind::kStudent;
  }

  bool HasLetters() const {
    return std::ranges::any_of(*columns_, [&](const ExerciseColumn& column) {
      const std::string_view cell = row_->CellAt(column.place);
      return !IsMissing(cell) && Matches(cell, R"(\pL)");
    });
  }

  const TableReader* row_;
  const CourseFiles* files_;
  std::vector<ExerciseColumn>* columns_;
  TotalColumns totals_;
  std::optional<UngradedZeros> zeros_;
  std::map<size_t, std::string> versions_;  // The first in each column that may have them.
  SheetSurvey survey_;
  std::vector<std::string> summaries_;
  RowKind last_kind_ = RowKind::kStudent;
  bool has_key_ = false;
  bool has_full_scores_ = false;
};

}  // namespace

absl::StatusOr<SheetSurvey> SurveySheet(TableReader& sheet, const CourseFiles& files,
                                        const Platform* platform,
                                        std::vector<ExerciseColumn>& columns, Account& account) {
  Surveyor surveyor(sheet, files, platform, columns);
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, sheet.Next());
    if (!has_row) break;
    if (const absl::Status status = surveyor.TakeRow(account); !status.ok())
      return At(sheet.Place(), status);
  }
  ABSL_RETURN_IF_ERROR(sheet.Rewind());
  absl::StatusOr<SheetSurvey> survey = surveyor.Finish(account);
  ABSL_RETURN_IF_ERROR(At(sheet.Place(), survey.status()));
  return survey;
}

}  // namespace cogd
