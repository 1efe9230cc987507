#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs some text as a formula, and rewrites some as a number or a date. An apostrophe
// in front keeps it text, and reading the cell takes that off again.
namespace cogd {

// Guards only the text that would lose an apostrophe of its own when it is read.
std::string GuardApostrophe(std::string_view text);
std::string GuardFormula(std::string_view text);
std::string GuardFormulaOrNumber(std::string_view text);

// Undoes any of them.
void Unguard(std::string& cell);

}  // namespace cogd
