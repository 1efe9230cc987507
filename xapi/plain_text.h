#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cogd::xapi {

// Takes out the markup that H5P leaves in a question. Other text in angle brackets stays.
std::string PlainText(std::string_view text);

// The start of `text`, cut between characters, and before any NUL.
std::string_view Shortened(std::string_view text, size_t max_bytes);

}  // namespace cogd::xapi
