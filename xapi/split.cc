#include "xapi/split.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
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

}  // namespace

absl::StatusOr<std::vector<std::string_view>> SplitStatements(std::string& text, size_t limit) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  const std::string_view json = absl::StripPrefix(text, "\xEF\xBB\xBF");
  std::vector<std::string_view> statements;
  const auto fault = [&](std::string_view cause) {
    if (statements.empty()) return absl::InvalidArgumentError(absl::StrCat("is not JSON: ", cause));
    const auto line = std::count(json.data(), std::to_address(statements.back().end()), '\n') + 1;
    return absl::InvalidArgumentError(absl::StrCat(
        "is not JSON after statement ", statements.size(), ", at line ", line, ": ", cause));
  };
  if (!simdjson::validate_utf8(json)) return absl::InvalidArgumentError("is not UTF-8");
  try {
    lazy::parser parser;
    lazy::document_stream documents = parser.iterate_many(json.data(), json.size(), json.size());
    for (lazy::document_reference document : documents) {
      AddStatements(document, limit, statements);
      if (statements.size() == limit) return statements;
    }
    if (documents.truncated_bytes() > 0) return fault("a bracket or a quote is not closed");
  } catch (const simdjson::simdjson_error& error) {
    return fault(error.error() == simdjson::INCORRECT_TYPE
                     ? "a statement or an array of statements was expected"
                     : "a bracket, a quote or a comma is missing or out of place");
  }
  return statements;
}

}  // namespace cogd::xapi
