#include "cli/files/ungraded_zeros.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "cli/files/cells.h"

namespace cogd {

UngradedZeros::UngradedZeros(const TableReader& sheet, const std::vector<ExerciseColumn>& columns,
                             std::string_view wrong_count)
    : sheet_(&sheet), columns_(&columns), has_zeros_(columns.size()), has_points_(columns.size()) {
  for (const size_t place : sheet.other_places()) {
    if (IsAmong(sheet.headings()[place], {std::string(wrong_count)})) count_place_ = place;
  }
}

absl::Status UngradedZeros::CheckRow() {
  const auto number_at = [&](size_t place) {
    return ParseNumber("score", sheet_->CellAt(place)).value_or(std::nullopt);
  };
  int zero_count = 0;
  std::vector<std::string> answered;
  for (size_t i = 0; i < columns_->size(); ++i) {
    const ExerciseColumn& column = (*columns_)[i];
    const std::optional<double> points = number_at(column.place);
    if (points > 0) has_points_[i] = true;
    if (points != 0) continue;
    ++zero_count;
    if (column.IsSkippedIn(*sheet_)) continue;
    has_zeros_[i] = true;
    answered.push_back(column.id);
  }
  if (!count_place_ || answered.empty() ||
      number_at(*count_place_).value_or(zero_count) >= zero_count) {
    return absl::OkStatus();
  }
  const std::string heading = Quoted(sheet_->headings()[*count_place_]);
  return absl::InvalidArgumentError(absl::StrCat(
      "the row has more zeros than ", heading, " counts, so an answer to one of the questions ",
      SomeOf(answered, kMaxShownColumns),
      " may not be graded yet; grade it and export again, or leave the question out as in "
      "--ignore-column \"",
      answered.back(), ":*\"; if all zeros are marks, give --ignore-column ", heading));
}

void UngradedZeros::Warn(Account& account) const {
  std::vector<std::string> ids;
  for (size_t i = 0; i < columns_->size(); ++i) {
    if (has_zeros_[i] && !has_points_[i]) ids.push_back((*columns_)[i].id);
  }
  if (ids.empty()) return;
  account.Warn(sheet_->name(),
               "everybody has 0 on these questions, so check that they are graded: " +
                   SomeOf(ids, kMaxShownColumns));
}

}  // namespace cogd
