#include "cli/files/csv_reader.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <utf8_validity.h>

#include "cli/output/cell_guard.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr int kMaxHeaderLine = 20;
constexpr size_t kMaxRowBytes = 1 << 20;
constexpr std::string_view kNotUtf8 = "the text is not UTF-8; save the file as \"CSV UTF-8\"";

// Takes a quoted cell from `rest`, which starts at its opening quote. Empty if it never closes.
std::optional<std::string> TakeQuoted(std::string_view& rest) {
  std::string cell;
  while (true) {
    const size_t close = rest.find('"', 1);
    if (close == std::string_view::npos) return std::nullopt;
    cell += rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    if (!rest.starts_with('"')) return cell;
    cell += '"';
  }
}

// Splits a row as RFC 4180 says, but drops spaces outside quotes. Empty if it ends inside quotes.
std::optional<std::vector<std::string>> Split(std::string_view row, char delimiter) {
  absl::ConsumeSuffix(&row, "\n");
  absl::ConsumeSuffix(&row, "\r");
  std::vector<std::string> cells;
  do {
    std::optional<std::string> cell = "";
    if (const size_t start = row.find_first_not_of(' ');
        start != std::string_view::npos && row[start] == '"') {
      row.remove_prefix(start);
      cell = TakeQuoted(row);
      if (!cell) return std::nullopt;
    }
    const std::string_view plain = row.substr(0, row.find(delimiter));
    row.remove_prefix(plain.size());
    cells.push_back(*cell += absl::StripAsciiWhitespace(plain));
    Unguard(cells.back());
  } while (absl::ConsumePrefix(&row, {&delimiter, 1}));
  return cells;
}

bool IsBlank(std::string_view cell) { return absl::StripAsciiWhitespace(cell).empty(); }

// "Student ID" names student_id too.
std::string Normalised(std::string_view name) {
  std::string normalised = absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
  std::ranges::replace(normalised, ' ', '_');
  return normalised;
}

std::vector<size_t> PlacesNamed(std::string_view name, const std::vector<std::string>& header) {
  std::vector<size_t> places;
  for (size_t place = 0; place < header.size(); ++place) {
    if (Normalised(header[place]) == Normalised(name)) places.push_back(place);
  }
  return places;
}

// Finds a column by its alias, or else by its standard name.
std::vector<size_t> PlacesOf(std::string_view column, const CsvReader::Columns& columns,
                             const std::vector<std::string>& header) {
  for (const auto& [ours, theirs] : columns.aliases) {
    if (ours != column) continue;
    if (std::vector<size_t> places = PlacesNamed(theirs, header); !places.empty()) return places;
  }
  std::vector<size_t> places = PlacesNamed(column, header);
  // A blank followed by only one cell would be a title, not a header.
  if (places.empty() && columns.is_matrix && header.size() > 2 && IsBlank(header[0]) &&
      !IsBlank(header[1]) && !IsBlank(header[2])) {
    return {0};
  }
  return places;
}

std::vector<std::string_view> Missing(const CsvReader::Columns& columns,
                                      const std::vector<std::string>& header) {
  std::vector<std::string_view> missing = columns.required;
  std::erase_if(
      missing, [&](std::string_view column) { return !PlacesOf(column, columns, header).empty(); });
  return missing;
}

}  // namespace

CsvReader::CsvReader(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? "/dev/stdin" : path, std::ios::binary) {}

absl::StatusOr<CsvReader> CsvReader::Open(const std::string& path, const Columns& columns) {
  CsvReader reader(path);
  if (!reader.file_) return absl::ErrnoToStatus(errno, "cannot read " + path);
  if (std::filesystem::is_directory(path))
    return absl::ErrnoToStatus(EISDIR, "cannot read " + path);
  std::error_code unknown;
  if (const uintmax_t size = std::filesystem::file_size(path, unknown); !unknown) {
    reader.size_ = size;
  }
  ABSL_RETURN_IF_ERROR(reader.FindHeader(columns));
  ABSL_RETURN_IF_ERROR(At(reader.Place(), reader.MapColumns(columns)));
  return reader;
}

// With its line ending, which belongs to the cell if it is inside quotes.
bool CsvReader::AppendLine(std::string& text) {
  std::streambuf& bytes = *file_.rdbuf();
  if (bytes.sgetc() == EOF) return false;
  ++lines_read_;
  for (int letter = 0; text.size() <= kMaxRowBytes && (letter = bytes.sbumpc()) != EOF;) {
    text += static_cast<char>(letter);
    ++bytes_read_;
    if (letter == '\n' || (letter == '\r' && bytes.sgetc() != '\n')) break;
  }
  return true;
}

absl::Status CsvReader::FindHeader(const Columns& columns) {
  std::vector<std::string_view> fewest_missing = columns.required;
  row_line_ = 1;
  for (std::string text; lines_read_ < kMaxHeaderLine && AppendLine(text); text.clear()) {
    if (!utf8_range::IsStructurallyValid(text) || absl::StrContains(text, '\0')) {
      return At(Place(lines_read_), absl::InvalidArgumentError(kNotUtf8));
    }
    const std::string_view line = absl::StripPrefix(text, kByteOrderMark);
    for (const char delimiter : {',', ';', '\t'}) {
      std::vector<std::string> cells = Split(line, delimiter).value_or(header_);
      std::vector<std::string_view> missing = Missing(columns, cells);
      if (missing.size() >= fewest_missing.size()) continue;
      fewest_missing = std::move(missing);
      row_line_ = lines_read_;
      delimiter_ = delimiter;
      header_ = std::move(cells);
    }
    if (fewest_missing.empty()) return absl::OkStatus();
  }
  return At(Place(),
            absl::InvalidArgumentError(absl::StrCat(
                "there is no column ", absl::StrJoin(fewest_missing, " or "),
                "; the header must name ", absl::StrJoin(columns.required, ", "),
                ", or give the file's own name as in --column ", fewest_missing.front(), "=NAME")));
}

absl::Status CsvReader::MapColumns(const Columns& columns) {
  for (const auto* names : {&columns.required, &columns.optional}) {
    for (const std::string_view column : *names) {
      const std::vector<size_t> places = PlacesOf(column, columns, header_);
      if (places.size() > 1) {
        return absl::InvalidArgumentError(absl::StrCat("two columns are named ", column));
      }
      if (!places.empty()) {
        places_[column] = places.front();
      } else if (const auto alias = columns.aliases.find(column);
                 columns.requires_aliased && alias != columns.aliases.end()) {
        return absl::InvalidArgumentError(
            absl::StrCat("there is no column \"", alias->second, "\" to read as ", column));
      }
    }
  }
  return columns.is_matrix ? MapMatrix(columns) : absl::OkStatus();
}

absl::Status CsvReader::MapMatrix(const Columns& columns) {
  const size_t id_place = places_[columns.required.front()];
  // Cells in unnamed columns at the end then count as beyond the header.
  while (header_.size() > id_place + 1 && IsBlank(header_.back())) header_.pop_back();
  std::set<std::string_view> names;
  for (size_t place = 0; place < header_.size(); ++place) {
    if (place == id_place || IsBlank(header_[place]) ||
        !PlacesNamed(header_[place], columns.ignored).empty())
      continue;
    if (!names.insert(header_[place]).second) {
      return absl::InvalidArgumentError(absl::StrCat("two columns are named ", header_[place]));
    }
    matrix_places_.push_back(place);
  }
  return names.empty() ? absl::InvalidArgumentError("there is no column besides the ids")
                       : absl::OkStatus();
}

absl::StatusOr<bool> CsvReader::Next() {
  for (std::string text; AppendLine(text); text.clear()) {
    row_line_ = lines_read_;
    std::optional<std::vector<std::string>> cells;
    while (text.size() <= kMaxRowBytes &&
           !(cells = Split(absl::StripPrefix(text, kByteOrderMark), delimiter_))) {
      // Only a line with a quote can close the cell.
      const size_t split_size = text.size();
      while (text.size() <= kMaxRowBytes && text.find('"', split_size) == std::string::npos) {
        if (AppendLine(text)) continue;
        return At(Place(), absl::InvalidArgumentError("a quote is never closed"));
      }
    }
    if (!cells) {
      return At(Place(),
                absl::InvalidArgumentError("the row is over 1 MB; is a quote not closed?"));
    }
    if (!utf8_range::IsStructurallyValid(text)) {
      return At(Place(), absl::InvalidArgumentError(kNotUtf8));
    }
    cells_ = *std::move(cells);
    // Files that were joined repeat the header, and text pasted from Markdown ends in a fence.
    if (cells_ == header_ || (cells_.size() == 1 && cells_.front() == "```")) continue;
    if (!std::ranges::all_of(cells_, IsBlank)) return true;
  }
  return false;
}

absl::Status CsvReader::ForEach(absl::FunctionRef<absl::Status()> take_row) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, Next());
    if (!has_row) return absl::OkStatus();
    absl::Status status = CheckWidth();
    if (status.ok()) status = take_row();
    if (!status.ok()) return At(Place(), status);
  }
}

absl::Status CsvReader::CheckWidth() const {
  if (cells_.size() <= header_.size() ||
      std::all_of(cells_.begin() + std::ssize(header_), cells_.end(), IsBlank)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the row has ", cells_.size(), " cells but the header has ", header_.size(),
                   "; put quotes around a cell that contains the separator"));
}

std::string_view CsvReader::operator[](std::string_view column) const {
  const auto place = places_.find(column);
  return place == places_.end() ? std::string_view() : CellAt(place->second);
}

std::string_view CsvReader::CellAt(size_t place) const {
  return place < cells_.size() ? cells_[place] : std::string_view();
}

double CsvReader::ShareRead() const {
  return size_ == 0 ? 0 : static_cast<double>(bytes_read_) / static_cast<double>(size_);
}

std::string CsvReader::Place(int64_t line) const { return absl::StrCat(name_, " line ", line); }

}  // namespace cogd
