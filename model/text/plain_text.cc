#include "model/text/plain_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cwchar>
#include <locale>
#include <utility>

namespace cogd {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kNameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

const auto& Utf8() {
  static const auto& facet =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  return facet;
}

void AppendDecoded(std::string_view text, std::u32string& plain) {
  const std::u8string bytes(text.begin(), text.end());
  std::u32string letters(bytes.size(), 0);
  std::mbstate_t state{};
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  Utf8().in(state, bytes.data(), bytes.data() + bytes.size(), read, letters.data(),
            letters.data() + letters.size(), written);
  plain.append(letters.data(), written);
}

// The tag at the start of `text`, or nothing.
std::string_view LeadingTag(std::string_view text) {
  if (!text.starts_with('<')) return {};
  const size_t end = text.find_first_of("<>", 1);
  if (end == kNone || text[end] != '>') return {};
  const size_t name = text.starts_with("</") ? 2 : 1;
  const size_t after_name = text.find_first_not_of(kNameLetters, name);
  if (after_name == name || (text[name] >= '0' && text[name] <= '9')) return {};
  const std::string_view rest = text.substr(after_name, end - after_name);
  const bool is_tag = rest.find_first_not_of(" /") == kNone || rest.find("=\"") != kNone ||
                      rest.find("='") != kNone;
  return is_tag ? text.substr(0, end + 1) : std::string_view();
}

std::string_view AltText(std::string_view tag) {
  constexpr std::string_view kAttribute = " alt=";
  const size_t at = tag.find(kAttribute);
  if (at == kNone) return {};
  const std::string_view quoted = tag.substr(at + kAttribute.size());
  return quoted.substr(1, quoted.find(quoted.front(), 1) - 1);
}

// Removes an entity from the start of `text` and returns its character, or else returns 0.
char32_t TakeEntity(std::string_view& text) {
  constexpr size_t kMaxLength = 10;
  constexpr auto kNamed = std::to_array<std::pair<std::string_view, char32_t>>({{"lt", '<'},
                                                                                {"gt", '>'},
                                                                                {"amp", '&'},
                                                                                {"quot", '"'},
                                                                                {"apos", '\''},
                                                                                {"nbsp", ' '},
                                                                                {"minus", '-'},
                                                                                {"times", 0xD7},
                                                                                {"divide", 0xF7},
                                                                                {"le", 0x2264},
                                                                                {"ge", 0x2265}});
  if (!text.starts_with('&')) return 0;
  const size_t end = text.substr(0, kMaxLength).find(';');
  if (end == kNone) return 0;
  const std::string_view name = text.substr(1, end - 1);
  uint32_t character = 0;
  if (name.starts_with('#')) {
    const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
    const std::string_view digits = name.substr(is_hex ? 2 : 1);
    std::from_chars(digits.data(), digits.data() + digits.size(), character, is_hex ? 16 : 10);
  }
  for (const auto& [known, meaning] : kNamed) {
    if (name == known) character = meaning;
  }
  if (character != 0) text.remove_prefix(end + 1);
  return character;
}

}  // namespace

std::u32string PlainText(std::string_view text) {
  std::u32string plain;
  const auto take = [&](std::string_view& from) {
    if (const char32_t entity = TakeEntity(from); entity != 0) {
      plain += entity;
      return;
    }
    const std::string_view run = from.substr(0, from.find_first_of("<&", 1));
    AppendDecoded(run, plain);
    from.remove_prefix(run.size());
  };
  while (!text.empty()) {
    const std::string_view tag = LeadingTag(text);
    if (tag.empty()) {
      take(text);
      continue;
    }
    plain += ' ';
    for (std::string_view alt = AltText(tag); !alt.empty();) take(alt);
    plain += ' ';
    text.remove_prefix(tag.size());
  }
  return plain;
}

std::string ToUtf8(std::u32string_view letters) {
  std::u8string bytes(4 * letters.size(), 0);
  std::mbstate_t state{};
  const char32_t* read = nullptr;
  char8_t* written = nullptr;
  Utf8().out(state, letters.data(), letters.data() + letters.size(), read, bytes.data(),
             bytes.data() + bytes.size(), written);
  return {bytes.data(), written};
}

}  // namespace cogd
