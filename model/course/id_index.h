#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cogd {

// Numbers the caller's ids 0, 1, 2... so that the mathematics never handles a string.
class IdIndex {
 public:
  // The id's number, which is the next free one if the id is new.
  int Add(std::string_view id) {
    if (const std::optional<int> known = Find(id)) return *known;
    numbers_.emplace(id, size());
    ids_.emplace_back(id);
    return size() - 1;
  }

  void Reserve(size_t count) {
    ids_.reserve(count);
    numbers_.reserve(count);
  }

  std::optional<int> Find(std::string_view id) const {
    const auto found = numbers_.find(id);
    if (found == numbers_.end()) return std::nullopt;
    return found->second;
  }

  const std::vector<std::string>& ids() const { return ids_; }
  int size() const { return static_cast<int>(ids_.size()); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<std::string> ids_;
  std::unordered_map<std::string, int, Hash, std::equal_to<>> numbers_;
};

}  // namespace cogd
