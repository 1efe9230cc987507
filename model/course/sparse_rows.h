#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace cogd {

struct Entry {
  int32_t column;
  float value;

  bool operator==(const Entry&) const = default;
};

// Leaves one entry for each column, with the mean of its values, in the order of the columns.
inline void PoolByColumn(std::vector<Entry>& entries) {
  std::ranges::sort(entries, {}, &Entry::column);
  auto pooled = entries.begin();
  for (auto next = entries.begin(); next != entries.end();) {
    const auto first = next;
    double sum = 0;
    for (; next != entries.end() && next->column == first->column; ++next) sum += next->value;
    *pooled++ = {first->column, static_cast<float>(sum / static_cast<double>(next - first))};
  }
  entries.erase(pooled, entries.end());
}

// A sparse matrix in compressed rows. A row's entries keep the order in which they were added.
struct SparseRows {
  std::vector<int64_t> starts = {0};  // Row r is entries[starts[r]] up to entries[starts[r + 1]].
  std::vector<Entry> entries;

  int row_count() const { return static_cast<int>(starts.size()) - 1; }

  std::span<const Entry> Row(int row) const {
    return {entries.begin() + starts[row], entries.begin() + starts[row + 1]};
  }

  void AddRow(std::span<const Entry> row) {
    entries.insert(entries.end(), row.begin(), row.end());
    starts.push_back(std::ssize(entries));
  }

  // Whether it is consistent, within these columns, and has only values from 0 to 1.
  bool IsWellFormed(int column_count) const {
    return !starts.empty() && starts.front() == 0 && starts.back() == std::ssize(entries) &&
           std::ranges::is_sorted(starts) && std::ranges::all_of(entries, [&](const Entry& entry) {
             return entry.column >= 0 && entry.column < column_count && entry.value >= 0 &&
                    entry.value <= 1;
           });
  }

  SparseRows Transposed(int column_count) const {
    SparseRows result{std::vector<int64_t>(column_count + 1), std::vector<Entry>(entries.size())};
    for (const Entry& entry : entries) ++result.starts[entry.column + 1];
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    std::vector<int64_t> next = result.starts;
    for (int row = 0; row < row_count(); ++row) {
      for (const Entry& entry : Row(row)) result.entries[next[entry.column]++] = {row, entry.value};
    }
    return result;
  }

  bool operator==(const SparseRows&) const = default;
};

}  // namespace cogd
