#include "cli/tables/sheet_rows.h"

#include <algorithm>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

namespace cogd {
namespace {

constexpr int kMaxSheetMegabytes = 1024;
constexpr int64_t kMaxTextMegabytes = 1024;  // With a shared text counted at each use.
constexpr size_t kMaxColumns = 16'384;
constexpr int64_t kMaxSheetRows = 1 << 20;
constexpr int64_t kMaxCells = 100'000'000;

absl::Status TooManyCellsError() { return WorkbookLimitError(kMaxCells, "cells in a sheet"); }

// From 1, for a reference such as "AB12". It is 0 if there is no reference.
size_t ColumnOf(std::string_view reference) {
  size_t column = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (absl::ascii_isupper(letter)) column = 26 * column + (letter - 'A' + 1);
  }
  return column;
}

}  // namespace

SheetRows::SheetRows(std::shared_ptr<const Workbook> book, std::string part_name)
    : book_(std::move(book)), part_name_(std::move(part_name)) {}

absl::StatusOr<bool> SheetRows::Next(Row& row) {
  row.line = row_.line;
  if (!part_) {
    ABSL_ASSIGN_OR_RETURN(part_, XmlPart::Open(book_->file, part_name_, kMaxSheetMegabytes));
  }
  XmlHandlers handlers{[this](const XmlElement& element) { Start(element); },
                       [this](std::string_view name) { End(name); },
                       [this](std::string_view text) { text_.Add(text); }};
  while (ready_.empty() && has_more_ && fault_.ok() && part_) {
    const absl::StatusOr<bool> has_more = part_->ParseBlock(handlers);
    fault_.Update(has_more.status());
    has_more_ = has_more.value_or(false);
  }
  if (ready_.empty()) {
    row.line = row_.line;
    ABSL_RETURN_IF_ERROR(fault_);
    return false;
  }
  row.line = ready_.front().line;
  ABSL_RETURN_IF_ERROR(Spread(ready_.front(), row.cells));
  ready_.pop_front();
  return true;
}

absl::Status SheetRows::Spread(const SparseRow& sparse, Cells& cells) {
  cells.clear();
  for (const Value& value : sparse.values) {
    const size_t place = value.column <= width_ ? value.column - 1 : std::max(cells.size(), width_);
    if (cells.size() <= place) cells.resize(place + 1);
    cells[place] = value.text();
    text_bytes_ += std::ssize(value.text());
  }
  spread_cells_ += std::ssize(cells);
  if (spread_cells_ > kMaxCells) return TooManyCellsError();
  if (text_bytes_ > kMaxTextMegabytes << 20) {
    return WorkbookLimitError(kMaxTextMegabytes, "MB of text in a sheet's cells");
  }
  return absl::OkStatus();
}

void SheetRows::Start(const XmlElement& element) {
  if (!fault_.ok()) return;
  text_.Start(element.name);
  if (element.name == "row") {
    int line = 0;
    row_ = {{}, absl::SimpleAtoi(element["r"], &line) ? line : row_.line + 1};
    row_bytes_ = 0;
    column_ = 0;
    if (++row_count_ > kMaxSheetRows) fault_ = WorkbookLimitError(kMaxSheetRows, "rows in a sheet");
  } else if (element.name == "c") {
    const size_t named = ColumnOf(element["r"]);
    column_ = named > 0 ? named : column_ + 1;
    type_ = element["t"];
    if (!absl::SimpleAtoi(element["s"], &style_)) style_ = 0;
    has_formula_ = false;
    if (++parsed_cells_ > kMaxCells) fault_ = TooManyCellsError();
  } else if (element.name == "f") {
    has_formula_ = true;
  }
}

void SheetRows::End(std::string_view name) {
  if (!fault_.ok()) return;
  text_.End(name);
  if (name == "row") ready_.push_back({std::exchange(row_.values, {}), row_.line});
  if (name != "c") return;
  Value value = TakeValue();
  if (value.text().empty()) return;
  row_bytes_ += value.text().size();
  if (row_bytes_ > kMaxRowBytes || column_ == 0 || column_ > kMaxColumns) {
    fault_ = absl::InvalidArgumentError("the row is over 1 MB or 16,384 columns");
    return;
  }
  row_.values.push_back(std::move(value));
}

SheetRows::Value SheetRows::TakeValue() {
  std::string stored = text_.Take();
  const bool is_number = type_.empty() || type_ == "n";
  const bool is_placeholder = is_number && stored == "0" && book_->asks_for_calculation;
  if (has_formula_ && (is_placeholder || (stored.empty() && type_ != "str"))) {
    fault_ = absl::InvalidArgumentError(
        "a formula has never been calculated; open the workbook in a spreadsheet, recalculate it "
        "and save it");
  }
  if (stored.empty()) return {column_};
  if (type_ == "b") return {column_, stored == "0" ? "FALSE" : "TRUE"};
  if (type_ == "s") {
    size_t place = 0;
    if (absl::SimpleAtoi(stored, &place) && place < book_->texts.size()) {
      return {.column = column_, .shared_text = &book_->texts[place]};
    }
    fault_ = absl::InvalidArgumentError("the workbook is damaged: a cell's text is missing");
    return {column_};
  }
  if (!is_number) return {column_, std::move(stored)};
  const NumberFormat format =
      style_ < book_->formats.size() ? book_->formats[style_] : NumberFormat();
  return {column_, format.TextOf(stored, book_->counts_from_1904)};
}

}  // namespace cogd
