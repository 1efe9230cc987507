#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs some text as a formula, and rewrites some as a number or a date. An apostrophe
// in front keeps it text, and reading the cell takes that off again.
namespace cogd {

std::string GuardFormula(std::string_view text);
std::string GuardFormulaOrNumber(std::string_view text);

// Undoes either.
void Unguard(std::string& cell);

}  // namespace cogd
