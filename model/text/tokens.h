#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cogd {

struct Token {
  enum class Kind : uint8_t { kWord, kNumber, kSymbol };

  Kind kind;
  std::u32string letters;

  bool operator==(const Token&) const = default;
};

// Splits UTF-8 text, which may hold HTML, into lower-case words, numbers and single symbols. In a
// script without spaces, such as Chinese or Thai, each character is a word. A LaTeX command is a
// backslash and a word.
std::vector<Token> Tokenise(std::string_view text);

// A hash that is the same on every machine. `seed` may be an earlier hash, to continue it.
uint64_t HashLetters(std::u32string_view letters, uint64_t seed);

}  // namespace cogd
