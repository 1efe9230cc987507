#include "validation/search.h"

#include <algorithm>
#include <array>
#include <map>

#include <absl/base/no_destructor.h>
#include <absl/status/status_macros.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <utf8_validity.h>
#include <utf8proc.h>

#include "validation/checks.h"

namespace cogd {
namespace {

using Letters = std::vector<utf8proc_int32_t>;

std::string Encoded(utf8proc_int32_t letter) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(letter, bytes.data())};
}

// In lower case and without its accents. A syllable of Hangul, which is no accented letter, stays.
utf8proc_int32_t BaseOf(utf8proc_int32_t letter) {
  std::array<utf8proc_int32_t, 8> parts{};
  int boundary = 0;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK);
  const bool has_one =
      utf8proc_decompose_char(letter, parts.data(), parts.size(), options, &boundary) == 1;
  return utf8proc_tolower(has_one ? parts[0] : letter);
}

Letters BasesOf(std::string_view text) {
  Letters letters;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &letter);
    if (size <= 0) break;
    letters.push_back(BaseOf(letter));
    text.remove_prefix(size);
  }
  return letters;
}

std::string PatternOfLetter(utf8proc_int32_t base) {
  constexpr utf8proc_int32_t kEndOfAlphabets = 0x2000;
  static const absl::NoDestructor<std::map<utf8proc_int32_t, std::string>> others([] {
    std::map<utf8proc_int32_t, std::string> by_base;
    for (utf8proc_int32_t letter = 'A'; letter < kEndOfAlphabets; ++letter) {
      if (BaseOf(letter) != letter) by_base[BaseOf(letter)] += Encoded(letter);
    }
    return by_base;
  }());
  const std::string own = Encoded(base);
  if (absl::ascii_ispunct(own[0])) return "\\" + own;
  const auto found = others->find(base);
  return found == others->end() ? own : absl::StrCat("[", own, found->second, "]");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> SearchPatterns(std::string_view query) {
  ABSL_RETURN_IF_ERROR(CheckText("query", query, kMaxIdBytes));
  std::vector<std::string> patterns;
  for (const std::string_view word : absl::StrSplit(query, absl::ByAsciiWhitespace())) {
    std::string pattern;
    for (const utf8proc_int32_t base : BasesOf(word)) {
      if (base != '-')
        absl::StrAppend(&pattern, pattern.empty() ? "" : "-?", PatternOfLetter(base));
    }
    if (!pattern.empty()) patterns.push_back(pattern);
  }
  return patterns;
}

std::string NaturalKey(std::string_view text) {
  constexpr int kMaxCountedDigits = 40;
  const auto is_digit = [](utf8proc_int32_t letter) { return letter >= '0' && letter <= '9'; };
  const Letters letters = BasesOf(text);
  std::string key;
  for (auto next = letters.begin(); next != letters.end();) {
    const auto end = std::find_if_not(next, letters.end(), is_digit);
    if (end == next) {
      key += Encoded(*next++);
      continue;
    }
    // A number starts with its length, so that a longer one sorts later.
    next = std::find_if(next, end, [](utf8proc_int32_t digit) { return digit != '0'; });
    key += '0';
    key += static_cast<char>('0' + std::min<int64_t>(end - next, kMaxCountedDigits));
    while (next != end) key += static_cast<char>(*next++);
  }
  key.resize(utf8_range::SpanStructurallyValid(std::string_view(key).substr(0, kMaxIdBytes)));
  return key;
}

}  // namespace cogd
