#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "validation/checks.h"

namespace cogd {

// The key of the last item that a client has seen. Each list uses the parts that it needs.
struct Cursor {
  int64_t number = 0;
  std::string id;
};

// One page of a list.
class Page {
 public:
  // Works for any request with page_size and page_token. A token is good only for a request that
  // is the same in its other fields.
  template <typename Request>
  static absl::StatusOr<Page> Of(Request request, int max_size = kMaxBatchIds) {
    const int size = request.page_size();
    const std::string token = request.page_token();
    request.clear_page_size();
    request.clear_page_token();
    return Parse(std::string(request.GetTypeName()) + request.SerializeAsString(), size, max_size,
                 token);
  }

  const Cursor& after() const { return after_; }
  // The cursor's number, for a list in descending order.
  int64_t before() const { return after_.number == 0 ? INT64_MAX : after_.number; }
  // One more than the page holds, which shows whether another follows.
  int fetch_limit() const { return size_ + 1; }

  Page AtMost(int size) const {
    Page smaller = *this;
    smaller.size_ = std::min(size_, size);
    return smaller;
  }

  // Fetches from a sorted list in memory.
  std::vector<std::string> Fetch(const std::vector<std::string>& ids) const {
    const auto first = std::ranges::upper_bound(ids, after_.id);
    return {first, std::ranges::next(first, fetch_limit(), ids.end())};
  }

  // Cuts what was fetched down to the page, and returns the next page's token.
  template <typename Item, typename CursorOf>
  std::string Cut(std::vector<Item>& items, const CursorOf& cursor_of) const {
    if (std::ssize(items) <= size_) return "";
    items.erase(items.begin() + size_, items.end());
    return TokenFor(cursor_of(items.back()));
  }

 private:
  static absl::StatusOr<Page> Parse(std::string_view list, int size, int max_size,
                                    std::string_view token);
  std::string TokenFor(const Cursor& cursor) const;

  std::string list_checksum_;
  int size_ = 0;
  Cursor after_;
};

}  // namespace cogd
