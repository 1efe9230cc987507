#include "cli/tables/workbook.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <re2/re2.h>
#include <utf8proc.h>

#include "cli/output/cell_guard.h"
#include "cli/tables/row_source.h"
#include "cli/tables/xml_part.h"

namespace cogd {
namespace {

constexpr int kMaxSharedMegabytes = 256;

// A limit on the elements of one name in a part. Each is kept in memory, or leads to more work.
struct ElementLimit {
  std::string_view element;
  int64_t most;
  std::string_view things;
};

constexpr ElementLimit kRelationLimit = {"Relationship", 100'000, "parts"};
constexpr ElementLimit kSheetLimit = {"sheet", 1000, "sheets"};
constexpr ElementLimit kTextLimit = {"si", 8'000'000, "shared texts"};
// Excel allows about 65,000 styles of cells, and as many named ones.
constexpr ElementLimit kStyleLimit = {"xf", 200'000, "styles"};
constexpr ElementLimit kFormatLimit = {"numFmt", 200'000, "number formats"};

absl::Status ParsePart(const DiskFile& file, const std::string& name,
                       const std::vector<ElementLimit>& limits, XmlHandlers handlers) {
  ABSL_ASSIGN_OR_RETURN(XmlPart part, XmlPart::Open(file, name, kMaxSharedMegabytes));
  std::vector<int64_t> counts(limits.size());
  absl::Status fault;
  const auto start = std::move(handlers.start);
  handlers.start = [&](const XmlElement& element) {
    for (size_t place = 0; place < limits.size(); ++place) {
      const auto& [counted, most, things] = limits[place];
      if (element.name == counted && ++counts[place] > most)
        fault = WorkbookLimitError(most, things);
    }
    start(element);
  };
  for (bool has_more = true; has_more && fault.ok();) {
    ABSL_ASSIGN_OR_RETURN(has_more, part.ParseBlock(handlers));
  }
  return fault;
}

struct Relation {
  std::string type;
  std::string part;
};

using Relations = std::map<std::string, Relation, std::less<>>;

// The parts that `source` refers to, by their ids. An empty source is the package itself.
absl::StatusOr<Relations> ReadRelations(const DiskFile& file, const std::filesystem::path& source) {
  const std::filesystem::path folder = source.parent_path();
  Relations relations;
  const auto add = [&](const XmlElement& element) {
    if (element.name != kRelationLimit.element) return;
    relations[std::string(element["Id"])] = {
        std::string(element["Type"]),
        (folder / element["Target"]).lexically_normal().relative_path().string()};
  };
  const std::filesystem::path list = folder / "_rels" / (source.filename().string() + ".rels");
  absl::Status status = ParsePart(file, list.string(), {kRelationLimit}, {add});
  if (!status.ok() && !absl::IsNotFound(status)) return status;
  return relations;
}

absl::StatusOr<std::string> FindMainPart(const DiskFile& file) {
  ABSL_ASSIGN_OR_RETURN(const Relations relations, ReadRelations(file, ""));
  for (const auto& [id, relation] : relations) {
    if (relation.type.ends_with("/officeDocument")) return relation.part;
  }
  return "xl/workbook.xml";
}

bool IsTrue(std::string_view attribute) { return attribute == "1" || attribute == "true"; }

absl::Status ReadSheetList(const std::string& part, const Relations& relations, Workbook& book) {
  const auto add = [&](const XmlElement& element) {
    // An extension has another element of this name.
    if (element.name == "workbookPr" && IsTrue(element["date1904"])) book.counts_from_1904 = true;
    if (element.name == "calcPr") book.asks_for_calculation = IsTrue(element["fullCalcOnLoad"]);
    if (element.name != "sheet" || absl::EndsWithIgnoreCase(element["state"], "hidden")) return;
    const auto relation = relations.find(element["id"]);
    if (relation != relations.end() && relation->second.type.ends_with("/worksheet")) {
      book.sheets.push_back({std::string(element["name"]), relation->second.part});
    }
  };
  return ParsePart(book.file, part, {kSheetLimit}, {add});
}

absl::Status ReadTexts(const std::string& part, Workbook& book) {
  CellText text;
  return ParsePart(book.file, part, {kTextLimit},
                   {[&](const XmlElement& element) { text.Start(element.name); },
                    [&](std::string_view name) {
                      text.End(name);
                      if (name == "si") book.texts.push_back(text.Take());
                    },
                    [&](std::string_view more) { text.Add(more); }});
}

absl::Status ReadFormats(const std::string& part, Workbook& book) {
  std::map<int, NumberFormat> custom;
  std::string list;  // Other lists have elements of the same names.
  const auto add = [&](const XmlElement& element) {
    if (element.name.ends_with("fs") || element.name == "numFmts") list = element.name;
    int id = 0;
    if (!absl::SimpleAtoi(element["numFmtId"], &id)) id = 0;
    if (list == "numFmts" && element.name == "numFmt") {
      custom[id] = NumberFormat(element["formatCode"]);
    } else if (list == "cellXfs" && element.name == "xf") {
      book.formats.push_back(custom.contains(id) ? custom[id] : NumberFormat::BuiltIn(id));
    }
  };
  return ParsePart(book.file, part, {kStyleLimit, kFormatLimit}, {add});
}

void AppendUtf8(uint32_t code, std::string& text) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

// A workbook may write any unit of UTF-16 as in _x000D_, and must do so for those that XML lacks.
std::string Unescaped(std::string_view text) {
  static const RE2 pair("_x((?i)D[89AB][[:xdigit:]]{2})__x((?i)D[C-F][[:xdigit:]]{2})_");
  static const RE2 single("_x((?i)[0-9A-CEF][[:xdigit:]]{3}|D[0-7][[:xdigit:]]{2})_");
  std::string plain;
  while (!text.empty()) {
    uint32_t code = 0;
    uint32_t low = 0;
    const bool may_be_escape = text.starts_with("_x");
    if (may_be_escape && RE2::Consume(&text, single, RE2::Hex(&code))) {
      AppendUtf8(code, plain);
    } else if (may_be_escape && RE2::Consume(&text, pair, RE2::Hex(&code), RE2::Hex(&low))) {
      AppendUtf8(0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00), plain);
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace

absl::StatusOr<Workbook> ReadWorkbook(DiskFile file) {
  Workbook book{std::move(file)};
  ABSL_ASSIGN_OR_RETURN(const std::string main_part, FindMainPart(book.file));
  ABSL_ASSIGN_OR_RETURN(const Relations relations, ReadRelations(book.file, main_part));
  const auto is_sheet = [](const auto& each) { return each.second.type.ends_with("/worksheet"); };
  if (!absl::EndsWithIgnoreCase(main_part, ".xml") || std::ranges::none_of(relations, is_sheet)) {
    return absl::InvalidArgumentError(
        "this is a zip archive or an .ods file, and no .xlsx workbook; unpack it, or save it as "
        ".xlsx or CSV");
  }
  ABSL_RETURN_IF_ERROR(ReadSheetList(main_part, relations, book));
  if (book.sheets.empty()) return absl::InvalidArgumentError("the workbook shows no sheet");
  for (const auto& [id, relation] : relations) {
    if (relation.type.ends_with("/sharedStrings") && book.texts.empty()) {
      ABSL_RETURN_IF_ERROR(ReadTexts(relation.part, book));
    } else if (relation.type.ends_with("/styles") && book.formats.empty()) {
      ABSL_RETURN_IF_ERROR(ReadFormats(relation.part, book));
    }
  }
  return book;
}

void CellText::Start(std::string_view element) {
  if (element == "rPh") is_in_pronunciation_ = true;
  is_in_text_ = element == "t" || element == "v";
}

void CellText::End(std::string_view element) {
  if (element == "rPh") is_in_pronunciation_ = false;
  is_in_text_ = false;
}

void CellText::Add(std::string_view text) {
  if (is_in_text_ && !is_in_pronunciation_ && text_.size() <= kMaxRowBytes) text_ += text;
}

std::string CellText::Take() {
  std::string cell = Unescaped(absl::StripAsciiWhitespace(text_));
  text_.clear();
  Unguard(cell);
  return cell;
}

}  // namespace cogd
