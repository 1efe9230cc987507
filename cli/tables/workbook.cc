#include "cli/tables/workbook.h"

#include <map>
#include <utility>

#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "cli/output/cell_guard.h"
#include "cli/tables/row_source.h"
#include "cli/tables/xml_part.h"

namespace cogd {
namespace {

constexpr int kMaxSharedMegabytes = 256;

absl::Status ParsePart(const DiskFile& file, const std::string& name, XmlHandlers handlers) {
  ABSL_ASSIGN_OR_RETURN(XmlPart part, XmlPart::Open(file, name, kMaxSharedMegabytes));
  for (bool has_more = true; has_more;) {
    ABSL_ASSIGN_OR_RETURN(has_more, part.ParseBlock(handlers));
  }
  return absl::OkStatus();
}

struct Relation {
  std::string type;
  std::string part;
};

using Relations = std::map<std::string, Relation, std::less<>>;

absl::StatusOr<Relations> ReadRelations(const DiskFile& file) {
  Relations relations;
  const auto add = [&](const XmlElement& element) {
    std::string_view target = element["Target"];
    const std::string folder = absl::ConsumePrefix(&target, "/") ? "" : "xl/";
    relations[std::string(element["Id"])] = {std::string(element["Type"]),
                                             folder + std::string(target)};
  };
  const absl::Status status = ParsePart(file, "xl/_rels/workbook.xml.rels", {add});
  if (absl::IsNotFound(status)) {
    return absl::InvalidArgumentError(
        "this is a zip archive or an .ods file, and no .xlsx workbook; unpack it, or save it as "
        ".xlsx or CSV");
  }
  ABSL_RETURN_IF_ERROR(status);
  return relations;
}

absl::Status ReadSheetList(const Relations& relations, Workbook& book) {
  const auto add = [&](const XmlElement& element) {
    if (element.name == "workbookPr") {
      book.counts_from_1904 = element["date1904"] == "1" || element["date1904"] == "true";
    }
    if (element.name != "sheet" || absl::EndsWithIgnoreCase(element["state"], "hidden")) return;
    const auto relation = relations.find(element["id"]);
    if (relation != relations.end() && relation->second.type.ends_with("/worksheet")) {
      book.sheets.push_back({std::string(element["name"]), relation->second.part});
    }
  };
  return ParsePart(book.file, "xl/workbook.xml", {add});
}

absl::Status ReadTexts(const std::string& part, Workbook& book) {
  CellText text;
  return ParsePart(book.file, part,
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
  return ParsePart(book.file, part, {add});
}

// XML cannot hold control characters, so a workbook writes them as in _x000D_.
std::string Unescaped(std::string_view text) {
  static const RE2 escape("_x00([0-7][[:xdigit:]])_");
  std::string plain;
  while (!text.empty()) {
    int code = 0;
    if (text.starts_with("_x") && RE2::Consume(&text, escape, RE2::Hex(&code))) {
      plain += static_cast<char>(code);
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
  ABSL_ASSIGN_OR_RETURN(const Relations relations, ReadRelations(book.file));
  ABSL_RETURN_IF_ERROR(ReadSheetList(relations, book));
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
