#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/course/sparse_rows.h"

namespace cogd {

struct RowRange {
  int first;
  int end;
};

// Cuts a range into consecutive ones that have about `size` entries each. Work that is shared out
// by these, and summed in their order, does not depend on the number of threads.
inline std::vector<RowRange> Shards(const SparseRows& rows, RowRange all, int64_t size) {
  std::vector<RowRange> shards;
  for (int first = all.first; first < all.end; first = shards.back().end) {
    const auto end = std::lower_bound(rows.starts.begin() + first + 1,
                                      rows.starts.begin() + all.end, rows.starts[first] + size);
    shards.push_back({first, static_cast<int>(end - rows.starts.begin())});
  }
  return shards;
}

}  // namespace cogd
