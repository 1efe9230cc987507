#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_replace.h>

namespace cogd {

// For HTML's text, and its attributes in double quotes.
inline std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\r", "&#13;"}});
}

}  // namespace cogd
