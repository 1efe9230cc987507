#include "xapi/plain_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>
#include <utf8_validity.h>

namespace cogd::xapi {

std::string PlainText(std::string_view text) {
  static constexpr LazyRE2 kBreak = {
      R"((\s*</?(p|br|div|li|ul|ol|h\d)(\s+[\w-]+="[^"]*")*\s*/?>\s*)+)"};
  static constexpr LazyRE2 kStyle = {
      R"(</?(a|b|i|u|em|strong|span|code|img)(\s+[\w-]+="[^"]*")*\s*/?>)"};
  std::string plain(text);
  RE2::GlobalReplace(&plain, *kBreak, "\n");
  RE2::GlobalReplace(&plain, *kStyle, "");
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(plain), {{"&nbsp;", " "},
                                                                 {"&quot;", "\""},
                                                                 {"&#039;", "'"},
                                                                 {"&#39;", "'"},
                                                                 {"&lt;", "<"},
                                                                 {"&gt;", ">"},
                                                                 {"&amp;", "&"}});
}

std::string_view Shortened(std::string_view text, size_t max_bytes) {
  text = text.substr(0, max_bytes);
  text = text.substr(0, text.find('\0'));
  return text.substr(0, utf8_range::SpanStructurallyValid(text));
}

}  // namespace cogd::xapi
