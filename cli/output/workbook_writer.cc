#include "cli/output/workbook_writer.h"

#include <format>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <zip.h>

#include "cli/output/cell_guard.h"

namespace cogd {
namespace {

constexpr int64_t kMaxRows = 1 << 20;

using Parts = std::vector<std::pair<const char*, std::string>>;

// XML cannot hold control characters, and a reader may drop outer spaces.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (size_t place = 0; place < text.size(); ++place) {
    const char letter = text[place];
    const std::string_view rest = text.substr(place);
    const bool is_outer = place == 0 || place + 1 == text.size();
    if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) {
      escaped += rest.starts_with("\uFFFE") ? "_xFFFE_" : "_xFFFF_";
      place += 2;
    } else if (letter == '<' || letter == '>' || letter == '&') {
      escaped += std::format("&#{};", int{letter});
    } else if ((is_outer && absl::ascii_isspace(letter)) || rest.starts_with("_x") ||
               (absl::ascii_iscntrl(letter) && letter != '\n' && letter != '\t')) {
      escaped += std::format("_x{:04X}_", int{letter});
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

// A reader rounds a number to a spreadsheet's 15 digits, unless its format shows more.
bool NeedsAllDigits(std::string_view text) {
  double number = 0;
  double rounded = 0;
  return text.size() > 15 && absl::StrContains(text, '.') && absl::SimpleAtod(text, &number) &&
         absl::SimpleAtod(std::format("{:.15g}", number), &rounded) && rounded != number;
}

// The second style is the format Text, so that a cell stays text when somebody types into it. The
// third shows all digits.
Parts PartsAround(std::string_view rows) {
  constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";
  constexpr std::string_view kType = "application/vnd.openxmlformats-officedocument.spreadsheetml";
  const std::string main = absl::StrCat("xmlns='", kSchemas, "/spreadsheetml/2006/main'");
  const std::string relations = absl::StrCat(kSchemas, "/officeDocument/2006/relationships");
  const auto relation = [&](std::string_view type, std::string_view target) {
    return std::format("<Relationship Id='{1}' Type='{0}/{1}' Target='{2}'/>", relations, type,
                       target);
  };
  const auto list = [&](std::string_view entries) {
    return std::format("<Relationships xmlns='{}/package/2006/relationships'>{}</Relationships>",
                       kSchemas, entries);
  };
  return {{"[Content_Types].xml",
           std::format("<Types xmlns='{0}/package/2006/content-types'><Default Extension='rels' "
                       "ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
                       "<Override PartName='/xl/workbook.xml' ContentType='{1}.sheet.main+xml'/>"
                       "<Override PartName='/xl/styles.xml' ContentType='{1}.styles+xml'/>"
                       "<Override PartName='/xl/worksheets/sheet1.xml' "
                       "ContentType='{1}.worksheet+xml'/></Types>",
                       kSchemas, kType)},
          {"_rels/.rels", list(relation("officeDocument", "xl/workbook.xml"))},
          {"xl/_rels/workbook.xml.rels",
           list(relation("worksheet", "worksheets/sheet1.xml") + relation("styles", "styles.xml"))},
          {"xl/workbook.xml",
           std::format("<workbook {} xmlns:r='{}'><sheets>"
                       "<sheet name='cogd' sheetId='1' r:id='worksheet'/></sheets></workbook>",
                       main, relations)},
          {"xl/styles.xml",
           std::format(
               "<styleSheet {}><numFmts><numFmt numFmtId='164' formatCode='0.0################'/>"
               "</numFmts><fonts><font/></fonts><fills><fill><patternFill "
               "patternType='none'/></fill></fills><borders><border/></borders>"
               "<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId='0' xfId='0'/>"
               "<xf numFmtId='49' xfId='0' applyNumberFormat='1'/>"
               "<xf numFmtId='164' xfId='0' applyNumberFormat='1'/></cellXfs><cellStyles>"
               "<cellStyle name='Normal' xfId='0' builtinId='0'/></cellStyles></styleSheet>",
               main)},
          {"xl/worksheets/sheet1.xml",
           std::format("<worksheet {}><sheetFormatPr defaultColWidth='18' defaultRowHeight='15'/>"
                       "<sheetData>{}</sheetData></worksheet>",
                       main, rows)}};
}

absl::StatusOr<std::string> Zip(const Parts& parts) {
  absl::Status failure = absl::InternalError("cannot make the workbook");
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_t* archive = zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr);
  if (archive == nullptr) return failure;
  zip_source_keep(memory.get());
  bool is_whole = true;
  for (const auto& [name, text] : parts) {
    zip_source_t* source = zip_source_buffer(archive, text.data(), text.size(), 0);
    const zip_int64_t index = zip_file_add(archive, name, source, 0);
    is_whole =
        is_whole && index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 3) == 0;
  }
  zip_stat_t facts;
  if (zip_close(archive) != 0 || !is_whole || zip_source_stat(memory.get(), &facts) != 0 ||
      zip_source_open(memory.get()) != 0) {
    return failure;
  }
  std::string bytes(facts.size, '\0');
  if (zip_source_read(memory.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
    return failure;
  return bytes;
}

}  // namespace

std::string WorkbookWriter::NextReference() {
  std::string letters;
  for (int rest = ++column_count_; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(0, 1, static_cast<char>('A' + (rest - 1) % 26));
  }
  return absl::StrCat(letters, row_count_ + 1);
}

void WorkbookWriter::AddText(std::string_view text) {
  absl::StrAppend(&cells_, "<c r='", NextReference(), "' s='1'");
  if (text.empty()) {
    cells_ += "/>";
  } else {
    absl::StrAppend(&cells_, " t='inlineStr'><is><t xml:space='preserve'>",
                    Escaped(GuardApostrophe(text)), "</t></is></c>");
  }
}

void WorkbookWriter::AddNumber(std::string_view number) {
  const std::string reference = NextReference();
  if (number.empty()) return;
  absl::StrAppend(&cells_, "<c r='", reference, NeedsAllDigits(number) ? "' s='2'><v>" : "'><v>",
                  number, "</v></c>");
}

void WorkbookWriter::EndRow() {
  if (++row_count_ > kMaxRows) {
    throw std::length_error(absl::StrCat("there are more than the ", kMaxRows,
                                         " rows that a worksheet holds; use --format csv"));
  }
  absl::StrAppend(&rows_, "<row r='", row_count_, "'>", cells_, "</row>");
  cells_.clear();
  column_count_ = 0;
}

absl::StatusOr<std::string> WorkbookWriter::Finish() const { return Zip(PartsAround(rows_)); }

}  // namespace cogd
