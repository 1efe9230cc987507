#pragma once

#include <algorithm>
#include <vector>

namespace cogd {

template <typename Value>
void SortWithoutRepeats(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace cogd
