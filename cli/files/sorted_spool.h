#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/tables/disk_file.h"

namespace cogd {

// Holds any number of short records in little memory, and gives them back sorted by their keys.
// Records with equal keys keep their order. What does not fit goes to a temporary file.
class SortedSpool {
 public:
  struct Key {
    int64_t group;
    double order;

    auto operator<=>(const Key&) const = default;
  };

  static constexpr size_t kMaxRecordBytes = 1024;

  explicit SortedSpool(size_t run_bytes = 4 << 20) : run_bytes_(run_bytes) {}

  absl::Status Add(Key key, std::string_view record);
  // Starts reading from the first record. Nothing can be added afterwards.
  absl::Status Rewind();
  // Empty at the end. The record is valid until the next call.
  absl::StatusOr<std::optional<std::string_view>> Next();
  // Of the last record that was read.
  const Key& key() const { return last_key_; }

 private:
  struct Entry {
    Key key;
    uint32_t start;
    uint32_t size;
  };

  // A sorted part of the records: in the file from `start` to `end`, or else wholly in `buffer`.
  struct Run {
    int64_t start = 0;
    int64_t end = 0;
    int64_t offset = 0;
    std::string buffer;
    size_t position = 0;
    Key key{};
    std::string_view record;
  };

  std::string TakeSorted();
  absl::Status Spill();
  // Reads a run's next record, and puts the run on the heap if there is one.
  absl::Status Advance(size_t place);
  auto ComesLater() const {
    return [this](size_t a, size_t b) {
      return runs_[a].key == runs_[b].key ? a > b : runs_[a].key > runs_[b].key;
    };
  }

  size_t run_bytes_;
  std::vector<Entry> entries_;
  std::string records_;
  std::unique_ptr<DiskFile> file_;
  std::vector<Run> runs_;
  std::vector<size_t> heap_;
  std::optional<size_t> last_run_;
  Key last_key_{};
};

}  // namespace cogd
