#include "cli/output/table_writer.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <format>
#include <fstream>
#include <system_error>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "cli/output/cell_guard.h"

namespace cogd {
namespace {

constexpr size_t kRowsPerBlock = 5000;

std::string ToText(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return std::string(*text);
  if (const auto* count = std::get_if<int64_t>(&cell)) return absl::StrCat(*count);
  const auto* exact = std::get_if<Exact>(&cell);
  const double number = exact != nullptr ? exact->value : std::get<double>(cell);
  if (std::isnan(number)) return "";
  // StrCat gives six significant digits.
  return exact != nullptr ? std::format("{}", number) : absl::StrCat(number);
}

std::string ToCsv(const Cell& cell, Format format) {
  const auto* given = std::get_if<std::string_view>(&cell);
  if (given == nullptr) return ToText(cell);
  std::string text = format == Format::kSheet ? GuardFormulaOrNumber(*given) : GuardFormula(*given);
  // A spreadsheet may split at any of the three separators, and a reader drops a byte order mark.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos && !text.starts_with("\uFEFF") &&
      absl::StripAsciiWhitespace(text) == text) {
    return text;
  }
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

std::string ToJson(const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) return nlohmann::json(*text).dump();
  const std::string number = ToText(cell);
  return number.empty() ? "null" : number;
}

size_t CountCharacters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

TableWriter::TableWriter(std::ostream& out, Format format, ColumnNames columns)
    : out_(&out), format_(format), columns_(std::move(columns)), widths_(columns_.size()) {}

TableWriter::TableWriter(std::ostream& out, Format format, ColumnNames columns,
                         const ColumnNames& details, bool shows_details)
    : TableWriter(out, format, std::move(columns)) {
  if (!shows_details) return;
  columns_.insert(columns_.end(), details.begin(), details.end());
  widths_.resize(columns_.size());
}

void TableWriter::Add(const std::vector<Cell>& cells) {
  const std::span<const Cell> row(cells.data(), std::min(cells.size(), columns_.size()));
  if (!has_rows_) AddHeader();
  switch (format_) {
    case Format::kTable:
      AddAligned(row);
      break;
    case Format::kCsv:
    case Format::kSheet:
      AddCsv(row);
      break;
    case Format::kJson:
      AddJson(row);
      break;
    case Format::kXlsx:
      AddXlsx(row);
      break;
  }
  has_rows_ = true;
}

absl::Status TableWriter::Finish() {
  if (!has_rows_) AddHeader();
  FlushAligned();
  if (format_ == Format::kJson) *out_ << "\n]\n";
  if (format_ == Format::kXlsx) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, workbook_.Finish());
    *out_ << bytes;
  }
  return out_->flush() ? absl::OkStatus() : absl::DataLossError("cannot write the output");
}

void TableWriter::AddHeader() {
  const std::vector<Cell> names(columns_.begin(), columns_.end());
  if (format_ == Format::kTable) AddAligned(names);
  if (format_ == Format::kSheet) *out_ << "\uFEFF";  // Or Excel would not take it for UTF-8.
  if (format_ == Format::kCsv || format_ == Format::kSheet) AddCsv(names);
  if (format_ == Format::kJson) *out_ << '[';
  if (format_ == Format::kXlsx) AddXlsx(names);
}

[[gnu::flatten]] void TableWriter::AddCsv(std::span<const Cell> row) {
  line_.clear();
  for (const Cell& cell : row) line_.append(ToCsv(cell, format_)).push_back(',');
  line_.back() = '\n';
  *out_ << line_;
}

void TableWriter::AddJson(std::span<const Cell> row) {
  *out_ << (has_rows_ ? ",\n{" : "\n{");
  for (size_t i = 0; i < row.size(); ++i) {
    *out_ << (i > 0 ? ", \"" : "\"") << columns_[i] << "\": " << ToJson(row[i]);
  }
  *out_ << '}';
}

void TableWriter::AddXlsx(std::span<const Cell> row) {
  for (const Cell& cell : row) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      workbook_.AddText(*text);
    } else {
      workbook_.AddNumber(ToText(cell));
    }
  }
  workbook_.EndRow();
}

void TableWriter::AddAligned(std::span<const Cell> row) {
  std::vector<std::string>& texts = waiting_.emplace_back();
  for (size_t i = 0; i < row.size(); ++i) {
    texts.push_back(Printable(ToText(row[i])));
    widths_[i] = std::max(widths_[i], CountCharacters(texts.back()));
  }
  if (waiting_.size() == kRowsPerBlock) FlushAligned();
}

void TableWriter::FlushAligned() {
  for (const std::vector<std::string>& texts : waiting_) {
    for (size_t i = 0; i + 1 < texts.size(); ++i) {
      *out_ << texts[i] << std::string(widths_[i] - CountCharacters(texts[i]) + 2, ' ');
    }
    *out_ << texts.back() << '\n';
  }
  waiting_.clear();
}

absl::Status WriteFile(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(std::ostream&)> write) {
  std::ofstream file(path, std::ios::binary);
  if (file && write(file).ok()) return absl::OkStatus();
  return absl::ErrnoToStatus(errno != 0 ? errno : EIO, "cannot write " + path.string());
}

absl::Status WriteCsvFile(const std::filesystem::path& path, ColumnNames columns,
                          absl::FunctionRef<void(TableWriter&)> add_rows) {
  return WriteFile(path, [&](std::ostream& file) {
    TableWriter table(file, Format::kCsv, std::move(columns));
    add_rows(table);
    return table.Finish();
  });
}

absl::Status CreateFolder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return absl::ErrnoToStatus(error.value(), "cannot create the folder " + path.string());
}

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char letter : text) {
    printable += absl::ascii_iscntrl(letter) ? absl::CHexEscape({&letter, 1}) : std::string{letter};
  }
  return printable;
}

}  // namespace cogd
