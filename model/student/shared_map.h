#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <unordered_map>
#include <utility>

namespace cogd {

// A map that is cheap to copy. Copies share their entries, and each keeps its own changes apart for
// as long as they do.
template <typename Key, typename Value>
class SharedMap {
 public:
  // Null if there is none.
  const Value* Find(const Key& key) const {
    if (const auto own = changes_.find(key); own != changes_.end()) return &own->second;
    const auto found = shared_->find(key);
    return found == shared_->end() ? nullptr : &found->second;
  }

  Value& Set(const Key& key, const Value& value) {
    if (shared_.use_count() > 1) return changes_[key] = value;
    // What the last copy read must come before these writes.
    std::atomic_thread_fence(std::memory_order_acquire);
    if (!changes_.empty()) {
      for (const auto& [changed, latest] : std::exchange(changes_, {}))
        (*shared_)[changed] = latest;
    }
    return (*shared_)[key] = value;
  }

  // An estimate of the memory that it holds.
  size_t CountBytes() const {
    constexpr size_t kEntryBytes = sizeof(Key) + sizeof(Value) + 4 * sizeof(void*);
    return (shared_->size() + changes_.size()) * kEntryBytes;
  }

 private:
  using Map = std::unordered_map<Key, Value>;

  std::shared_ptr<Map> shared_ = std::make_shared<Map>();
  Map changes_;
};

}  // namespace cogd
