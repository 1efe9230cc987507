// Any bytes are either refused or read, and text that is written again gives the same cells.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "cli/output/cell_guard.h"
#include "cli/tables/table_reader.h"
#include "cli/tables/text_rows.h"

namespace cogd {
namespace {

DiskFile FileOf(std::string_view bytes) {
  DiskFile file = DiskFile::Temporary("input").value();
  if (!file.Append(bytes).ok()) std::abort();
  return file;
}

std::vector<Cells> Split(const DiskFile& file, char separator, size_t width) {
  TextRows text(file, separator);
  text.ExpectWidth(width);
  std::vector<Cells> rows;
  for (Row row; text.Next(row).value_or(false);) rows.push_back(row.cells);
  return rows;
}

void CheckSplitting(const DiskFile& file, char separator) {
  const std::vector<Cells> rows = Split(file, separator, 3);
  std::string text;
  for (const Cells& row : rows) {
    for (const std::string& cell : row) {
      absl::StrAppend(&text, "\"", absl::StrReplaceAll(GuardApostrophe(cell), {{"\"", "\"\""}}),
                      "\",");
    }
    text.back() = '\n';
  }
  if (Split(FileOf(text), ',', 3) != rows) std::abort();
}

void ReadThrough(const DiskFile& file, const Columns& columns) {
  absl::StatusOr<TableReader> reader = TableReader::Open(file.SystemPath(), columns);
  while (reader.ok() && reader->Next().value_or(false)) reader->CheckWidth().IgnoreError();
}

}  // namespace
}  // namespace cogd

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const cogd::DiskFile file = cogd::FileOf({reinterpret_cast<const char*>(data), size});
  for (const char separator : {',', '\t', ' '}) cogd::CheckSplitting(file, separator);
  cogd::ReadThrough(file, {{"a", "b"}});
  cogd::ReadThrough(file, {.required = {"id"}, .matrix_letter = 'e'});
  return 0;
}
