#include "cli/tables/table_file.h"

#include <string_view>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "cli/tables/columns.h"
#include "cli/tables/disk_file.h"
#include "cli/tables/sheet_rows.h"
#include "cli/tables/text_rows.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr size_t kStartBytes = 64;

// A byte order mark outranks --encoding, which may be meant for another file. Empty for UTF-8.
std::string EncodingOf(std::string_view start, const std::string& given) {
  if (start.starts_with("\xEF\xBB\xBF")) return "";
  if (start.starts_with(std::string_view("\xFF\xFE\0\0", 4))) return "UTF-32LE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  return start.starts_with("\xFE\xFF") ? "UTF-16BE" : given;
}

std::string OtherKind(std::string_view start) {
  const std::string_view text = absl::StripPrefix(start, "\xEF\xBB\xBF");
  if (Matches(text, R"(\s*(\{\s*"|\[\s*[\[{"])\C*)")) {
    return "this is JSON, and cogd reads CSV and .xlsx; convert it to a table";
  }
  if (Matches(text, R"(\s*<[?!a-z]\C*)")) return "this is HTML or XML; save it as CSV or .xlsx";
  if (start.starts_with("%PDF")) return "this is a PDF, and cogd reads CSV and .xlsx";
  if (start.starts_with("\x1F\x8B")) return "this is compressed with gzip; unpack it first";
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    return "this is an .xls workbook, or one with a password; save it as a plain .xlsx";
  }
  if (absl::StrContains(start, '\0')) {
    return "the text is not UTF-8; save the file as \"CSV UTF-8\", or give its encoding, as in "
           "--encoding utf-16";
  }
  return "";
}

absl::Status AddSheets(const DiskFile& disk, const std::string& wanted, TableFile& file) {
  ABSL_ASSIGN_OR_RETURN(Workbook read, ReadWorkbook(disk));
  const auto book = std::make_shared<const Workbook>(std::move(read));
  const bool is_alone = book->sheets.size() == 1;
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : book->sheets) {
    file.sheets.push_back(sheet.name);
    names.push_back(Quoted(sheet.name));
    if (!is_alone && !wanted.empty() && !absl::EqualsIgnoreCase(sheet.name, wanted)) continue;
    file.readings.push_back(
        {is_alone ? file.name : absl::StrCat(file.name, " sheet ", names.back()),
         [book, part = &sheet.part] { return std::make_unique<SheetRows>(book, *part); }});
  }
  if (!file.readings.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there is no sheet ", Quoted(wanted),
                                                 "; the sheets are ", absl::StrJoin(names, ", ")));
}

}  // namespace

absl::StatusOr<TableFile> TableFile::Open(const std::string& path, const FileOptions& options) {
  ABSL_ASSIGN_OR_RETURN(DiskFile disk, DiskFile::Open(path));
  if (!options.name.empty()) disk.set_name(options.name);
  std::string start;
  ABSL_RETURN_IF_ERROR(disk.Read(0, kStartBytes, start));
  TableFile file{.name = disk.name(),
                 .is_workbook = start.starts_with("PK\3\4"),
                 .has_literal_ids = options.has_literal_ids};
  if (file.is_workbook) {
    ABSL_RETURN_IF_ERROR(At(file.name, AddSheets(disk, options.sheet, file)));
    return file;
  }
  if (const std::string encoding = EncodingOf(start, options.encoding); !encoding.empty()) {
    ABSL_ASSIGN_OR_RETURN(disk, disk.Decoded(encoding));
    start.clear();
    ABSL_RETURN_IF_ERROR(disk.Read(0, kStartBytes, start));
  }
  file.other_kind = OtherKind(start);
  for (const char separator : {',', ';', '\t', ' '}) {
    file.readings.push_back(
        {file.name, [disk, separator] { return std::make_unique<TextRows>(disk, separator); }});
  }
  return file;
}

std::string TableFile::Place(const Reading& reading, int64_t line) const {
  return absl::StrCat(reading.name, is_workbook ? " row " : " line ", line);
}

}  // namespace cogd
