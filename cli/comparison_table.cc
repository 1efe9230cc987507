#include "cli/comparison_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <string_view>

namespace cogd {
namespace {

struct Column {
  std::string_view name;
  std::string_view deviation_name;
  double Figures::* figure;  // Null for the time.
  int decimals = 4;

  Spread Of(const Trial& trial) const {
    if (figure == nullptr) return SpreadOf(trial.seconds);
    std::vector<double> values;
    values.reserve(trial.figures.size());
    for (const Figures& fold : trial.figures) values.push_back(fold.*figure);
    return SpreadOf(values);
  }

  std::string TextOf(const Trial& trial) const {
    const auto [mean, deviation] = Of(trial);
    if (std::isnan(mean)) return "-";
    if (std::isnan(deviation)) return std::format("{:.{}f}", mean, decimals);
    return std::format("{0:.{2}f}±{1:.{2}f}", mean, deviation, decimals);
  }
};

constexpr std::array<Column, 11> kColumns = {{
    {"auc", "auc_sd", &Figures::auc},
    {"acc", "acc_sd", &Figures::accuracy},
    {"rmse", "rmse_sd", &Figures::rmse},
    {"ece", "ece_sd", &Figures::calibration_error},
    {"doa", "doa_sd", &Figures::doa},
    {"doa_held_out", "doa_held_out_sd", &Figures::doa_held_out},
    {"hr1", "hr1_sd", &Figures::hit_rate_at_1},
    {"hr2", "hr2_sd", &Figures::hit_rate_at_2},
    {"proficiency_rmse", "proficiency_rmse_sd", &Figures::proficiency_rmse},
    {"coverage", "coverage_sd", &Figures::coverage},
    {"seconds", "seconds_sd", nullptr, 1},
}};

ColumnNames TrialColumns() { return {"model", "ablation", "label_share", "folds"}; }

std::vector<Cell> TrialCells(const Trial& trial) {
  return {trial.model, trial.ablation, trial.label_share, std::ssize(trial.figures)};
}

absl::Status PrintForPeople(std::ostream& out, std::span<const Trial> trials) {
  ColumnNames names = TrialColumns();
  std::vector<Column> shown;
  for (const Column& column : kColumns) {
    if (std::ranges::all_of(trials, [&](auto& each) { return std::isnan(column.Of(each).mean); })) {
      continue;
    }
    names.push_back(shown.emplace_back(column).name);
  }
  TableWriter table(out, Format::kTable, names);
  for (const Trial& trial : trials) {
    std::vector<std::string> texts;
    texts.reserve(shown.size());
    for (const Column& column : shown) texts.push_back(column.TextOf(trial));
    std::vector<Cell> row = TrialCells(trial);
    row.insert(row.end(), texts.begin(), texts.end());
    table.Add(row);
  }
  return table.Finish();
}

}  // namespace

absl::Status PrintComparison(std::ostream& out, Format format, std::span<const Trial> trials) {
  if (format == Format::kTable) return PrintForPeople(out, trials);
  ColumnNames names = TrialColumns();
  for (const Column& column : kColumns)
    names.insert(names.end(), {column.name, column.deviation_name});
  TableWriter table(out, format, names);
  for (const Trial& trial : trials) {
    std::vector<Cell> row = TrialCells(trial);
    for (const Column& column : kColumns) {
      const auto [mean, deviation] = column.Of(trial);
      row.insert(row.end(), {mean, deviation});
    }
    table.Add(row);
  }
  return table.Finish();
}

}  // namespace cogd
