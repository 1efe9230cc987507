#pragma once

#include <string>
#include <string_view>

namespace cogd {

// The characters that a reader would see in UTF-8 text that may hold HTML. A tag becomes a space or
// its `alt` text, and an entity becomes its character. An inequality such as "a<b and c>d" is no
// tag.
std::u32string PlainText(std::string_view text);

std::string ToUtf8(std::u32string_view letters);

}  // namespace cogd
