#include "cli/files/total_columns.h"

#include <cmath>
#include <numeric>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>

#include "cli/files/account.h"
#include "cli/files/cells.h"

namespace cogd {
namespace {

constexpr int kMaxRows = 1000;
constexpr int kMinRows = 3;
constexpr double kRounding = 0.0051;  // Of a figure with two decimals.

// Sum and Mean may be the subjects of exercises, so their numbers must decide.
bool NamesTotal(std::string_view heading) {
  return Matches(heading, R"(((grand|overall|final|raw|test|quiz|sum)[ _]?)?)"
                          R"((totals?|grade|score|percent(age)?|%|result|n[ _]correct))"
                          R"(([ _]?(score|points|marks|correct|%))?\s*([/(\[].*)?)");
}

bool NamesFullScore(std::string_view heading) {
  return Matches(heading, R"((.*[ _-])?(max(imum|\.)?[ _](score|points|marks?)|)"
                          R"((points|marks)[ _]possible|possible[ _](points|marks))([ _]?\d+)?)");
}

}  // namespace

void TotalColumns::Agreement::Add(bool agrees, bool is_telling) {
  is_unbroken = is_unbroken && agrees;
  if (is_telling) ++telling_rows;
}

TotalColumns::TotalColumns(const std::vector<ExerciseColumn>& columns)
    : columns_(&columns),
      with_sum_(columns.size()),
      with_mean_(columns.size()),
      text_leads_(columns.size()) {}

void TotalColumns::Add(const TableReader& student_row) {
  if (row_count_ == kMaxRows) return;
  ++row_count_;
  std::vector<double> values;
  int filled = 0;
  int positive = 0;
  for (const ExerciseColumn& column : *columns_) {
    const std::string_view cell = column.ScoreIn(student_row);
    const std::optional<double> value =
        IsMissing(cell) ? std::nullopt : ParseNumber("score", cell).value_or(std::nullopt);
    if (!IsMissing(cell)) {
      text_leads_[values.size()] +=
          value || Matches(cell, R"([\d.,-]+ *(%|(/|of|out of) *[\d.,]+))") ? -1 : 1;
    }
    values.push_back(value.value_or(0));
    if (value) ++filled;
    if (values.back() > 0) ++positive;
  }
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (size_t i = 0; i < values.size(); ++i) {
    const double others = sum - values[i];
    const auto is_mean_of = [&](double count) {
      return std::abs(values[i] - others / count) < kRounding;
    };
    with_sum_[i].Add(std::abs(values[i] - others) < kRounding, positive > 2);
    with_mean_[i].Add(is_mean_of(filled - 1) || is_mean_of(static_cast<double>(values.size()) - 1),
                      positive > 1 && positive < filled);
  }
}

absl::Status TotalColumns::Refuse(bool has_words) const {
  std::vector<std::string> totals;
  std::vector<std::string> texts;
  for (size_t i = 0; i < columns_->size() && columns_->size() > 1; ++i) {
    const std::string& heading = (*columns_)[i].id;
    if (NamesTotal(heading) || NamesFullScore(heading) ||
        (row_count_ >= kMinRows && (with_sum_[i].IsShown() || with_mean_[i].IsShown()))) {
      totals.push_back(heading);
    } else if (!has_words && text_leads_[i] > 0) {
      texts.push_back(heading);
    }
  }
  if (totals.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "a total, an average or a full score is no exercise; leave out ",
      SomeOf(totals, kMaxShownColumns), ", or rename a column that is an exercise; ",
      texts.empty() ? "" : "these have no scores either: " + SomeOf(texts, kMaxShownColumns) + "; ",
      kColumnAdvice));
}

}  // namespace cogd
