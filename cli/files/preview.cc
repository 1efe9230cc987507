#include "cli/files/preview.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <utf8_validity.h>

#include "cli/files/cells.h"
#include "cli/tables/header_search.h"
#include "validation/checks.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr size_t kShownRows = 5;
constexpr size_t kShownBytes = 80;

std::string ValidStart(std::string_view text, size_t max_bytes) {
  const std::string_view start = text.substr(0, max_bytes);
  const size_t size = utf8_range::SpanStructurallyValid(start);
  return absl::StrCat(start.substr(0, size), size < text.size() ? "…" : "");
}

void AddCell(std::string_view cell, FilePreview::Column& column) {
  if (column.cells.size() < kShownRows) column.cells.push_back(ValidStart(cell, kShownBytes));
  if (IsMissing(cell)) return;
  const std::optional<double> number = ParseNumber("cell", cell).value_or(std::nullopt);
  if (!number || !std::isfinite(*number)) {
    ++column.text_count;
  } else if (column.number_count++ == 0 || *number > column.highest) {
    column.highest = *number;
  }
}

}  // namespace

absl::StatusOr<FilePreview> Preview(const std::string& path, const FileOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const TableFile file, TableFile::Open(path, options));
  ABSL_ASSIGN_OR_RETURN(const Header header, GuessHeader(file));
  ABSL_RETURN_IF_ERROR(
      At(file.name, CheckCount("the header", std::ssize(header.row.cells), kMaxPreviewColumns)));
  FilePreview preview{.sheets = file.sheets, .platform = PlatformLike(header.row.cells)};
  for (const std::string& heading : header.row.cells) {
    preview.columns.push_back({ValidStart(heading, kMaxNameBytes - 3)});
  }
  const Reading& reading = file.readings[header.reading];
  const auto source = reading.start();
  Row row;
  for (size_t passed = 0; passed < header.rows_before; ++passed) source->Next(row).IgnoreError();
  source->ExpectWidth(header.row.cells.size());
  while (true) {
    const absl::StatusOr<bool> has_row = source->Next(row);
    ABSL_RETURN_IF_ERROR(At(file.Place(reading, row.line), has_row.status()));
    if (!*has_row) return preview;
    if (std::ranges::all_of(row.cells, &std::string::empty)) continue;
    ++preview.row_count;
    if (std::cmp_less_equal(preview.row_count, kShownRows))
      row.cells.resize(preview.columns.size());
    for (size_t place = 0; place < std::min(row.cells.size(), preview.columns.size()); ++place) {
      AddCell(row.cells[place], preview.columns[place]);
    }
  }
}

}  // namespace cogd
