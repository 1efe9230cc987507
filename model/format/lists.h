#pragma once

#include <functional>
#include <type_traits>
#include <vector>

#include <flatbuffers/flatbuffers.h>

namespace cogd {

template <typename Items, typename Convert>
auto Converted(const Items& items, const Convert& convert) {
  std::vector<std::remove_cvref_t<decltype(convert(*items.begin()))>> converted;
  converted.reserve(items.size());
  for (const auto& item : items) converted.push_back(convert(item));
  return converted;
}

// The items of a list that a table may lack.
template <typename Item, typename Convert = std::identity>
auto ItemsOf(const flatbuffers::Vector<Item>* list, const Convert& convert = {}) {
  return list != nullptr ? Converted(*list, convert) : decltype(Converted(*list, convert))();
}

}  // namespace cogd
