#include "xapi/split.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>
#include <simdjson.h>

namespace cogd::xapi {
namespace {

namespace lazy = simdjson::ondemand;

void AddStatements(lazy::document_reference document, size_t limit,
                   std::vector<std::string_view>& statements) {
  lazy::array list;
  if (document.type() == lazy::json_type::array) {
    list = document.get_array();
  } else if (lazy::object object = document.get_object();
             object["statements"].get(list) != simdjson::SUCCESS) {
    document.rewind();
    statements.push_back(document.raw_json());
    return;
  }
  for (lazy::value each : list) {
    if (statements.size() == limit) return;
    statements.push_back(each.raw_json());
  }
}

// JSON's strings cannot span lines, so the first line that has an open one is at fault. The parser
// does not say where that is.
std::optional<int> LineWithOpenQuote(std::string_view json) {
  static constexpr LazyRE2 kClosed = {R"([^"]*("([^"\\]|\\.)*"[^"]*)*)"};
  for (int number = 1; const std::string_view line : absl::StrSplit(json, '\n')) {
    if (!RE2::FullMatch(line, *kClosed)) return number;
    ++number;
  }
  return std::nullopt;
}

absl::Status NotJson(std::string_view json, const std::vector<std::string_view>& read,
                     std::string_view cause) {
  if (const std::optional<int> line = LineWithOpenQuote(json)) {
    return absl::InvalidArgumentError(
        absl::StrCat("is not JSON: line ", *line, " is cut short, or lacks a quote"));
  }
  if (read.empty()) return absl::InvalidArgumentError(absl::StrCat("is not JSON: ", cause));
  const auto line = std::count(json.begin(), read.back().end(), '\n') + 1;
  return absl::InvalidArgumentError(
      absl::StrCat("is not JSON after statement ", read.size(), ", at line ", line, ": ", cause));
}

}  // namespace

absl::StatusOr<std::vector<std::string_view>> SplitStatements(std::string& text, size_t limit) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  // Files that were joined have one each.
  for (size_t place = 0; (place = text.find(kByteOrderMark, place)) != std::string::npos; ++place) {
    if (place == 0 || text[place - 1] == '\n') text.replace(place, kByteOrderMark.size(), "   ");
  }
  if (absl::StripAsciiWhitespace(text).empty()) return absl::InvalidArgumentError("is empty");
  if (!simdjson::validate_utf8(text) || absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError("is not text in UTF-8; unpack it, or save it in UTF-8");
  }
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  std::vector<std::string_view> statements;
  try {
    lazy::parser parser;
    lazy::document_stream documents = parser.iterate_many(text.data(), text.size(), text.size());
    for (auto&& document : documents) {
      AddStatements(document.value(), limit, statements);
      if (statements.size() == limit) return statements;
    }
    if (documents.truncated_bytes() == 0) return statements;
    return NotJson(text, statements, "it is cut short, or a bracket is not closed");
  } catch (const simdjson::simdjson_error& error) {
    return NotJson(text, statements,
                   error.error() == simdjson::INCORRECT_TYPE
                       ? "a statement or an array of statements was expected"
                       : "a bracket or a comma is missing or out of place");
  }
}

}  // namespace cogd::xapi
