#include "cli/commands/spread_table.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>
#include <utility>

namespace cogd {
namespace {

std::string TextOf(Spread spread, int decimals) {
  if (std::isnan(spread.mean)) return "-";
  if (std::isnan(spread.deviation)) return std::format("{:.{}f}", spread.mean, decimals);
  return std::format("{0:.{2}f}±{1:.{2}f}", spread.mean, spread.deviation, decimals);
}

}  // namespace

SpreadTable::SpreadTable(ColumnNames keys, std::vector<Figure> figures)
    : keys_(std::move(keys)), figures_(std::move(figures)) {
  keys_.emplace_back("folds");
}

void SpreadTable::Add(std::vector<Cell> keys, std::span<const std::vector<double>> folds) {
  Row& row = rows_.emplace_back(std::move(keys));
  row.keys.emplace_back(std::ssize(folds));
  for (size_t figure = 0; figure < figures_.size(); ++figure) {
    std::vector<double> values;
    for (const std::vector<double>& fold : folds) values.push_back(fold[figure]);
    row.spreads.push_back(SpreadOf(values));
  }
}

absl::Status SpreadTable::PrintForPeople(std::ostream& out) const {
  ColumnNames names = keys_;
  std::vector<size_t> shown;
  for (size_t figure = 0; figure < figures_.size(); ++figure) {
    const auto lacks_it = [&](const Row& row) { return std::isnan(row.spreads[figure].mean); };
    if (std::ranges::all_of(rows_, lacks_it)) continue;
    names.push_back(figures_[shown.emplace_back(figure)].name);
  }
  TableWriter table(out, Format::kTable, names);
  for (const Row& row : rows_) {
    std::vector<std::string> texts;
    texts.reserve(shown.size());
    for (const size_t figure : shown) {
      texts.push_back(TextOf(row.spreads[figure], figures_[figure].decimals));
    }
    std::vector<Cell> cells = row.keys;
    cells.insert(cells.end(), texts.begin(), texts.end());
    table.Add(cells);
  }
  return table.Finish();
}

absl::Status SpreadTable::Print(std::ostream& out, Format format) const {
  if (format == Format::kTable) return PrintForPeople(out);
  std::vector<std::string> names(keys_.begin(), keys_.end());
  for (const Figure& figure : figures_) {
    names.emplace_back(figure.name);
    names.push_back(std::format("{}_sd", figure.name));
  }
  TableWriter table(out, format, {names.begin(), names.end()});
  for (const Row& row : rows_) {
    std::vector<Cell> cells = row.keys;
    for (const auto& [mean, deviation] : row.spreads) cells.insert(cells.end(), {mean, deviation});
    table.Add(cells);
  }
  return table.Finish();
}

}  // namespace cogd
