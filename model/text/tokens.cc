#include "model/text/tokens.h"

#include <algorithm>
#include <array>
#include <locale>
#include <span>

#include "model/text/plain_text.h"

namespace cogd {
namespace {

struct Range {
  char32_t first;
  char32_t last;
};

constexpr auto kSpaces = std::to_array<Range>({{0, ' '},
                                               {0x7F, 0xA0},
                                               {0x2000, 0x200F},
                                               {0x2028, 0x202F},
                                               {0x3000, 0x3000},
                                               {0xFEFF, 0xFEFF}});
// Punctuation, mathematical signs and emoji.
constexpr auto kSymbols = std::to_array<Range>({{'!', '/'},
                                                {':', '@'},
                                                {'[', '`'},
                                                {'{', '~'},
                                                {0xA1, 0xBF},
                                                {0xD7, 0xD7},
                                                {0xF7, 0xF7},
                                                {0x60C, 0x61F},
                                                {0x964, 0x965},
                                                {0x2010, 0x2BFF},
                                                {0x3001, 0x303F},
                                                {0x1F000, 0x1FAFF}});
// Thai to Myanmar, Khmer, kana and Han.
constexpr auto kUnspaced = std::to_array<Range>(
    {{0xE00, 0x109F}, {0x1780, 0x17FF}, {0x3040, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}});
// Arabic, Persian, Devanagari, Bengali and Thai digits.
constexpr auto kZeros = std::to_array<char32_t>({0x660, 0x6F0, 0x966, 0x9E6, 0xE50});

bool IsIn(char32_t letter, std::span<const Range> ranges) {
  return std::ranges::any_of(
      ranges, [&](const Range& range) { return range.first <= letter && letter <= range.last; });
}

// Gives one form to the variants of a character in case, width or script of digits.
char32_t Fold(char32_t letter) {
  constexpr char32_t kFullWidthOffset = 0xFEE0;
  if (letter >= '!' + kFullWidthOffset && letter <= '~' + kFullWidthOffset) {
    letter -= kFullWidthOffset;
  }
  for (const char32_t zero : kZeros) {
    if (zero <= letter && letter <= zero + 9) return '0' + (letter - zero);
  }
  static const std::locale unicode("C.UTF-8");
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(unicode);
  return static_cast<char32_t>(letters.tolower(static_cast<wchar_t>(letter)));
}

Token::Kind KindOf(char32_t letter) {
  if (letter >= '0' && letter <= '9') return Token::Kind::kNumber;
  return IsIn(letter, kSymbols) ? Token::Kind::kSymbol : Token::Kind::kWord;
}

}  // namespace

std::vector<Token> Tokenise(std::string_view text) {
  std::vector<Token> tokens;
  bool can_extend = false;
  for (const char32_t written : PlainText(text)) {
    if (IsIn(written, kSpaces)) {
      can_extend = false;
      continue;
    }
    const char32_t letter = Fold(written);
    const Token::Kind kind = KindOf(letter);
    const bool stands_alone = kind == Token::Kind::kSymbol || IsIn(letter, kUnspaced);
    if (stands_alone || !can_extend || tokens.back().kind != kind) tokens.push_back({kind, {}});
    tokens.back().letters += letter;
    can_extend = !stands_alone;
  }
  return tokens;
}

uint64_t HashLetters(std::u32string_view letters, uint64_t seed) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const auto mix = [](uint64_t value) {
    value *= kGoldenRatio;
    return value ^ value >> 32;
  };
  uint64_t hash = mix(seed + 1);
  for (const char32_t letter : letters) hash = mix(hash ^ letter);
  return mix(hash);
}

}  // namespace cogd
