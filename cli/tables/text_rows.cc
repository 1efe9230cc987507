#include "cli/tables/text_rows.h"

#include <algorithm>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "cli/output/cell_guard.h"

namespace cogd {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// `text` starts at the opening quote.
size_t FindClosingQuote(std::string_view text) {
  size_t close = text.find('"', 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("\"\"")) {
    close = text.find('"', close + 2);
  }
  return close;
}

int64_t CountLineEnds(std::string_view text) {
  int64_t count = 0;
  for (size_t place = 0; place < text.size(); ++place) {
    if (text[place] == '\n' || (text[place] == '\r' && !text.substr(place).starts_with("\r\n"))) {
      ++count;
    }
  }
  return count;
}

absl::Status LongRowError() {
  return absl::InvalidArgumentError("the row is over 1 MB; is a quote not closed?");
}

}  // namespace

TextRows::TextRows(DiskFile file, char separator) : file_(std::move(file)), separator_(separator) {}

// Afterwards the buffer has the longest possible row with its line ending.
absl::Status TextRows::Refill() {
  if (buffer_.size() - position_ > kMaxRowBytes + 2 || offset_ == file_.size()) {
    return absl::OkStatus();
  }
  buffer_.erase(0, std::exchange(position_, 0));
  const size_t kept = buffer_.size();
  ABSL_RETURN_IF_ERROR(file_.Read(offset_, 2 * kMaxRowBytes, buffer_));
  offset_ += static_cast<int64_t>(buffer_.size() - kept);
  return absl::OkStatus();
}

absl::StatusOr<bool> TextRows::Next(Row& row) {
  row.line = ++line_;
  ABSL_RETURN_IF_ERROR(Refill());
  const std::string_view text = std::string_view(buffer_).substr(position_, kMaxRowBytes + 2);
  if (text.empty()) return false;
  std::string_view rest = absl::StripPrefix(text, kByteOrderMark);
  size_t count = 0;
  do {
    // The strings are kept from row to row, for their capacity.
    if (count == row.cells.size()) row.cells.emplace_back();
    std::string& cell = row.cells[count++];
    cell.clear();
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    if (rest.starts_with('"')) {
      ABSL_RETURN_IF_ERROR(TakeQuoted(text, rest, cell));
    }
    cell += TakePlain(rest);
    if (cell.starts_with('\'')) Unguard(cell);
  } while (absl::ConsumePrefix(&rest, {&separator_, 1}));
  row.cells.resize(count);
  if (text.size() - rest.size() > kMaxRowBytes) return LongRowError();
  absl::ConsumePrefix(&rest, "\r");
  absl::ConsumePrefix(&rest, "\n");
  position_ += text.size() - rest.size();
  return true;
}

std::string_view TextRows::TakePlain(std::string_view& rest) const {
  const auto is_end = [&](char each) { return each == separator_ || each == '\n' || each == '\r'; };
  const std::string_view plain(rest.begin(), std::ranges::find_if(rest, is_end));
  rest.remove_prefix(plain.size());
  return absl::StripAsciiWhitespace(plain);
}

absl::Status TextRows::TakeQuoted(std::string_view row, std::string_view& rest, std::string& cell) {
  const bool may_be_text = separator_ == '\t' || width_ == 0;
  const size_t close = FindClosingQuote(rest);
  if (close == std::string_view::npos) {
    if (may_be_text) return absl::OkStatus();
    return row.size() > kMaxRowBytes ? LongRowError()
                                     : absl::InvalidArgumentError("a quote is never closed");
  }
  const std::string_view quoted = rest.substr(1, close - 1);
  const int64_t line_ends = CountLineEnds(quoted);
  std::string_view after = rest.substr(close + 1);
  const bool ends_cell = TakePlain(after).empty();
  if (separator_ == '\t' && (!ends_cell || SwallowsCells(row, quoted, after)))
    return absl::OkStatus();
  if (!ends_cell && line_ends > 0) {
    if (may_be_text) return absl::OkStatus();
    return absl::InvalidArgumentError("a quote is never closed before the next one opens");
  }
  cell = quoted;
  if (absl::StrContains(quoted, '"')) absl::StrReplaceAll({{"\"\"", "\""}}, &cell);
  line_ += line_ends;
  rest.remove_prefix(close + 1);
  return absl::OkStatus();
}

bool TextRows::SwallowsCells(std::string_view row, std::string_view quoted,
                             std::string_view after) const {
  const auto count_cells = [](std::string_view text) -> size_t {
    return std::ranges::count(text, '\t') + 1;
  };
  const auto is_whole_row = [&](std::string_view text) {
    return count_cells(text.substr(0, text.find_first_of("\r\n"))) == width_;
  };
  const bool spans_lines = CountLineEnds(quoted) > 0;
  if (width_ < 2) return false;
  if (count_cells(quoted) == 1) return spans_lines && is_whole_row(row) && is_whole_row(after);
  return is_whole_row(row) || (spans_lines && count_cells(quoted) >= width_);
}

}  // namespace cogd
