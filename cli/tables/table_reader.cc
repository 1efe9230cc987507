#include "cli/tables/table_reader.h"

#include <algorithm>
#include <set>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <utf8_validity.h>

#include "cli/tables/missing_values.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::Status EncodingError() {
  return absl::InvalidArgumentError(
      "the text is not UTF-8; save the file as \"CSV UTF-8\", or give its encoding, as in "
      "--encoding windows-1252");
}

bool IsBlank(std::string_view cell) { return absl::StripAsciiWhitespace(cell).empty(); }

// Concepts are looked up in the tree first, and so are not among these.
bool HasIds(std::string_view column) {
  return column == "student_id" || column == "exercise_id" || column == "event_id" ||
         column == "group_id" || column == "choice";
}

}  // namespace

TableReader::TableReader(TableFile file, Header header)
    : file_(std::move(file)), header_(std::move(header)) {}

absl::StatusOr<TableReader> TableReader::Open(TableFile file, const Columns& columns) {
  ABSL_ASSIGN_OR_RETURN(Header header, FindHeader(file, columns));
  TableReader reader(std::move(file), std::move(header));
  ABSL_RETURN_IF_ERROR(reader.Rewind());
  ABSL_RETURN_IF_ERROR(At(reader.Place(), reader.MapColumns(columns)));
  return reader;
}

absl::StatusOr<TableReader> TableReader::Open(const std::string& path, const Columns& columns,
                                              const FileOptions& options) {
  ABSL_ASSIGN_OR_RETURN(TableFile file, TableFile::Open(path, options));
  return Open(std::move(file), columns);
}

absl::Status TableReader::Rewind() {
  source_ = file_.readings[header_.reading].start();
  for (size_t passed = 0; passed < header_.rows_before; ++passed) {
    ABSL_RETURN_IF_ERROR(source_->Next(row_).status());
  }
  // A list may have unnamed columns at its end. In a matrix, their cells are beyond the header.
  width_ = std::max(headings().size(),
                    header_.rows_before > 0 && !header_.is_made_up ? row_.cells.size() : 0);
  source_->ExpectWidth(width_);
  row_.line = header_.row.line;
  row_count_ = 0;
  return absl::OkStatus();
}

absl::Status TableReader::MapColumns(const Columns& columns) {
  is_matrix_ = columns.matrix_letter != 0;
  if (header_.ids == RowIds::kNone) found_.push_back({columns.required[0]});
  if (header_.ids == RowIds::kUnnamedFirstColumn) {
    found_.push_back({columns.required[0], {0}});
    used_places_.push_back(0);
  }
  for (const auto* names : {&columns.required, &columns.optional}) {
    for (const std::string_view column : *names) {
      ABSL_RETURN_IF_ERROR(Has(column) ? absl::OkStatus() : MapColumn(column, columns));
    }
  }
  for (Found& each : found_) {
    each.is_id = !file_.has_literal_ids && !each.places.empty() && HasIds(each.column);
  }
  for (size_t place = 0; place < headings().size(); ++place) {
    const std::string& heading = headings()[place];
    if (!IsUsed(place) && !IsBlank(heading) && !columns.Ignores(heading)) {
      other_places_.push_back(place);
    }
  }
  return absl::OkStatus();
}

absl::Status TableReader::MapColumn(std::string_view column, const Columns& columns) {
  std::vector<size_t> places = columns.PlacesOf(column, headings());
  if (const auto value = columns.values.find(column); value != columns.values.end()) {
    found_.push_back({.column = column, .made = value->second, .is_constant = true});
    if (places.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("the file has a column ", column, ", so --value cannot give one"));
  }
  if (places.empty()) {
    const auto alias = columns.aliases.find(column);
    if (!columns.requires_aliased || alias == columns.aliases.end()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("there is no column \"", alias->second, "\" to read as ", column));
  }
  const bool may_be_key = column == "student_id" || column == "exercise_id" || column == "event_id";
  std::set<std::string> names;
  for (const size_t place : places) {
    const std::string name = absl::AsciiStrToLower(headings()[place]);
    if (!names.insert(name).second && column != columns.repeatable) {
      return absl::InvalidArgumentError(
          absl::StrCat("two columns are named ", headings()[places[0]]));
    }
    ABSL_RETURN_IF_ERROR(Use(place));
  }
  const bool is_told = columns.aliases.count(column) > 1 || !columns.known.empty();
  if (places.size() > 1 && !(may_be_key && is_told) && column != columns.repeatable) {
    return absl::InvalidArgumentError(absl::StrCat("both ", Quoted(headings()[places[0]]), " and ",
                                                   Quoted(headings()[places[1]]), " would be ",
                                                   column, "; choose one with --column"));
  }
  found_.push_back({column, std::move(places)});
  return absl::OkStatus();
}

absl::Status TableReader::Use(size_t place) {
  if (!IsUsed(place)) used_places_.insert(std::ranges::upper_bound(used_places_, place), place);
  return utf8_range::IsStructurallyValid(headings()[place]) ? absl::OkStatus() : EncodingError();
}

absl::Status TableReader::UseAs(std::string_view column, size_t place) {
  found_.push_back({column, {place}});
  std::erase(other_places_, place);
  return Use(place);
}

bool TableReader::IsUsed(size_t place) const {
  return std::ranges::binary_search(used_places_, place);
}

// Files that were joined repeat the header, and text pasted from Markdown ends in a fence.
bool TableReader::IsFiller() const {
  if (std::ranges::all_of(cells(), IsBlank)) return true;
  if (cells().size() == 1 && cells().front() == "```") return true;
  // Where the headings are numbers, only the ids' heading tells the header from a row.
  return header_.ids != RowIds::kNone && !header_.is_made_up &&
         cells().size() >= headings().size() &&
         std::equal(headings().begin(), headings().end(), cells().begin());
}

absl::StatusOr<bool> TableReader::Next() {
  do {
    const absl::StatusOr<bool> has_row = source_->Next(row_);
    if (!has_row.ok()) return At(Place(), has_row.status());
    if (!*has_row) return false;
  } while (IsFiller());
  for (const size_t place : used_places_) {
    if (!utf8_range::IsStructurallyValid(CellAt(place))) return At(Place(), EncodingError());
  }
  ++row_count_;
  MakeCells();
  return true;
}

void TableReader::MakeCells() {
  for (Found& each : found_) {
    if (each.places.size() == 1 || each.is_constant) continue;
    each.made = each.places.empty() ? absl::StrCat(row_count_) : "";
    bool is_blank = !each.places.empty();
    for (const size_t& place : each.places) {
      absl::StrAppend(&each.made, &place == each.places.data() ? "" : "/", CellAt(place));
      is_blank = is_blank && (each.is_id ? IdIn(CellAt(place)) : CellAt(place)).empty();
    }
    if (is_blank) each.made.clear();
  }
}

absl::Status TableReader::ForEach(absl::FunctionRef<absl::Status()> take_row) {
  while (true) {
    ABSL_ASSIGN_OR_RETURN(const bool has_row, Next());
    if (!has_row) return absl::OkStatus();
    absl::Status status = CheckWidth();
    if (status.ok()) status = take_row();
    if (!status.ok()) return At(Place(), status);
  }
}

absl::Status TableReader::CheckWidth() const {
  const size_t width = is_matrix_ ? headings().size() : width_;
  // A worksheet's cells cannot shift.
  if (cells().size() <= width || (file_.is_workbook && !is_matrix_) ||
      std::ranges::all_of(std::span(cells()).subspan(width), IsBlank)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the row has ", cells().size(), " cells but the header has ", width,
                   file_.is_workbook ? "; give every column a heading"
                                     : "; put quotes around a cell that contains the separator, or "
                                       "give every column a heading"));
}

const TableReader::Found* TableReader::Find(std::string_view column) const {
  const auto found = std::ranges::find(found_, column, &Found::column);
  return found == found_.end() ? nullptr : &*found;
}

std::string_view TableReader::operator[](std::string_view column) const {
  const Found* found = Find(column);
  if (found == nullptr) return {};
  return found->is_id ? IdIn(CellOf(*found)) : CellOf(*found);
}

std::string_view TableReader::AsWritten(std::string_view column) const {
  const Found* found = Find(column);
  return found == nullptr ? std::string_view() : CellOf(*found);
}

std::span<const size_t> TableReader::PlacesOf(std::string_view column) const {
  const Found* found = Find(column);
  return found == nullptr ? std::span<const size_t>() : found->places;
}

std::string TableReader::Place(int64_t line) const {
  return file_.Place(file_.readings[header_.reading], line);
}

}  // namespace cogd
