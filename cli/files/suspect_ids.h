#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cogd {

// Warnings about distinct ids that are probably meant as one, or that a spreadsheet has rewritten.
// `noun` says what they are the ids of.
std::vector<std::string> SuspectIds(std::string_view noun, std::span<const std::string> ids);

// Whether a row with this id sums up other rows, as "Class average" does.
bool NamesSummary(std::string_view id);

}  // namespace cogd
