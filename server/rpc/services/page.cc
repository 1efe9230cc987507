#include "server/rpc/services/page.h"

#include <algorithm>

#include <absl/crc/crc32c.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "validation/errors.h"

namespace cogd {
namespace {

constexpr int kDefaultSize = 100;

}  // namespace

absl::StatusOr<Page> Page::Parse(std::string_view list, int size, int max_size,
                                 std::string_view token) {
  if (size < 0) return BadField("page_size", "is negative");
  Page page;
  page.list_checksum_ = absl::StrCat(absl::ComputeCrc32c(list));
  page.size_ = std::min(size == 0 ? kDefaultSize : size, max_size);
  if (token.empty()) return page;

  std::string text;
  std::vector<std::string> parts;
  if (absl::WebSafeBase64Unescape(token, &text))
    parts = absl::StrSplit(text, absl::MaxSplits(' ', 2));
  if (parts.size() != 3 || parts[0] != page.list_checksum_ ||
      !absl::SimpleAtoi(parts[1], &page.after_.number) ||
      !CheckText("id", parts[2], 3 * kMaxIdBytes).ok()) {
    return BadField("page_token",
                    "is not from this list; send the last reply's next_page_token "
                    "and leave the request's other fields as they were");
  }
  page.after_.id = parts[2];
  return page;
}

std::string Page::TokenFor(const Cursor& cursor) const {
  return absl::WebSafeBase64Escape(
      absl::StrCat(list_checksum_, " ", cursor.number, " ", cursor.id));
}

}  // namespace cogd
