#include "cli/tables/sheet_rows.h"

#include <cmath>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

namespace cogd {
namespace {

constexpr int kMaxSheetMegabytes = 1024;
constexpr size_t kMaxColumns = 16'384;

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
  row = std::move(ready_.front());
  ready_.pop_front();
  return true;
}

void SheetRows::Start(const XmlElement& element) {
  if (!fault_.ok()) return;
  text_.Start(element.name);
  if (element.name == "row") {
    int line = 0;
    row_ = {{}, absl::SimpleAtoi(element["r"], &line) ? line : row_.line + 1};
    row_bytes_ = 0;
    column_ = 0;
  } else if (element.name == "c") {
    const size_t named = ColumnOf(element["r"]);
    column_ = named > 0 ? named : column_ + 1;
    type_ = element["t"];
    if (!absl::SimpleAtoi(element["s"], &style_)) style_ = 0;
    has_formula_ = false;
  } else if (element.name == "f") {
    has_formula_ = true;
  }
}

void SheetRows::End(std::string_view name) {
  if (!fault_.ok()) return;
  text_.End(name);
  if (name == "row") ready_.push_back({std::exchange(row_.cells, {}), row_.line});
  if (name != "c") return;
  std::string cell = TakeCell();
  if (cell.empty()) return;
  row_bytes_ += cell.size();
  if (row_bytes_ > kMaxRowBytes || column_ == 0 || column_ > kMaxColumns) {
    fault_ = absl::InvalidArgumentError("the row is over 1 MB or 16,384 columns");
    return;
  }
  if (row_.cells.size() < column_) row_.cells.resize(column_);
  row_.cells[column_ - 1] = std::move(cell);
}

std::string SheetRows::TakeCell() {
  std::string value = text_.Take();
  if (value.empty() && has_formula_ && type_ != "str") {
    fault_ = absl::InvalidArgumentError(
        "a formula has never been calculated; open the workbook in a spreadsheet and save it");
  }
  if (value.empty()) return value;
  if (type_ == "b") return value == "0" ? "FALSE" : "TRUE";
  if (type_ == "s") {
    size_t place = 0;
    if (absl::SimpleAtoi(value, &place) && place < book_->texts.size()) return book_->texts[place];
    fault_ = absl::InvalidArgumentError("the workbook is damaged: a cell's text is missing");
    return "";
  }
  double number = 0;
  const bool is_number =
      (type_.empty() || type_ == "n") && absl::SimpleAtod(value, &number) && std::isfinite(number);
  if (!is_number) return value;
  const NumberFormat format =
      style_ < book_->formats.size() ? book_->formats[style_] : NumberFormat();
  return format.TextOf(number, book_->counts_from_1904);
}

}  // namespace cogd
