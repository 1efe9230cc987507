#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "model/course/concept_tree.h"
#include "web/escaped.h"

// The pieces that all reports are made of. Only Escaped, IdOf, NameOf and a page's title take
// users' text; all other arguments are HTML.
namespace cogd::html {

std::string IdOf(std::string_view id);
std::string NameOf(const Concept& node);
// Falls back on the id if the tree lacks the concept.
std::string NameOf(const ConceptTree& tree, std::string_view concept_id);
std::string Percent(double share);
// A difference of shares, with its sign.
std::string Points(double change);
std::string Date(int64_t unix_micros);

std::string Section(std::string_view title, std::string_view explanation, std::string_view body);
// Empty if there are no rows.
std::string Table(std::span<const std::string> columns, std::string_view rows,
                  std::string_view kind = "");

// One file, which has no script and loads nothing.
std::string Page(std::string_view title, std::string_view introduction, std::string_view body);
absl::Status Write(const std::filesystem::path& path, std::string_view page);

}  // namespace cogd::html
