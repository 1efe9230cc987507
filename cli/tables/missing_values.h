#pragma once

#include <string_view>

// The marks that programs write where they have no value, such as NA, NULL and \N.
namespace cogd {

// Whether a cell is blank or has such a mark, in any letter case.
bool IsMissing(std::string_view cell);

// The id that a cell stands for. It is empty for a mark in its usual letter case, since Nan is also
// a name. 12.0 is 12, because one missing value makes pandas write a column's numbers that way.
std::string_view IdIn(std::string_view cell);

}  // namespace cogd
