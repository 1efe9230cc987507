#include "cli/files/sorted_spool.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <absl/status/status_macros.h>

namespace cogd {
namespace {

constexpr size_t kHeadBytes = sizeof(SortedSpool::Key) + sizeof(uint16_t);
constexpr size_t kReadBytes = 16 << 10;

template <typename Value>
void AppendBytes(const Value& value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

absl::Status SortedSpool::Add(Key key, std::string_view record) {
  entries_.push_back(
      {key, static_cast<uint32_t>(records_.size()), static_cast<uint32_t>(record.size())});
  records_ += record;
  return records_.size() + entries_.size() * sizeof(Entry) < run_bytes_ ? absl::OkStatus()
                                                                        : Spill();
}

std::string SortedSpool::TakeSorted() {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::key))
    std::ranges::stable_sort(entries_, {}, &Entry::key);
  std::string bytes;
  bytes.reserve(records_.size() + entries_.size() * kHeadBytes);
  for (const Entry& entry : entries_) {
    AppendBytes(entry.key, bytes);
    AppendBytes(static_cast<uint16_t>(entry.size), bytes);
    bytes.append(records_, entry.start, entry.size);
  }
  entries_.clear();
  records_.clear();
  return bytes;
}

absl::Status SortedSpool::Spill() {
  if (!file_) {
    ABSL_ASSIGN_OR_RETURN(DiskFile opened, DiskFile::Temporary("a temporary file"));
    file_ = std::make_unique<DiskFile>(std::move(opened));
  }
  const int64_t start = file_->size();
  ABSL_RETURN_IF_ERROR(file_->Append(TakeSorted()));
  runs_.push_back({start, file_->size()});
  return absl::OkStatus();
}

absl::Status SortedSpool::Rewind() {
  if (!entries_.empty()) runs_.push_back({.buffer = TakeSorted()});
  heap_.clear();
  last_run_.reset();
  for (size_t place = 0; place < runs_.size(); ++place) {
    Run& run = runs_[place];
    if (run.start < run.end) run.buffer.clear();
    run.offset = run.start;
    run.position = 0;
    ABSL_RETURN_IF_ERROR(Advance(place));
  }
  return absl::OkStatus();
}

absl::Status SortedSpool::Advance(size_t place) {
  Run& run = runs_[place];
  if (run.offset < run.end && run.buffer.size() - run.position < kHeadBytes + kMaxRecordBytes) {
    run.buffer.erase(0, std::exchange(run.position, 0));
    const int64_t count = std::min<int64_t>(kReadBytes, run.end - run.offset);
    ABSL_RETURN_IF_ERROR(file_->Read(run.offset, count, run.buffer));
    run.offset += count;
  }
  if (run.position == run.buffer.size()) return absl::OkStatus();
  uint16_t size = 0;
  std::memcpy(&run.key, &run.buffer[run.position], sizeof(Key));
  std::memcpy(&size, &run.buffer[run.position + sizeof(Key)], sizeof size);
  run.record = std::string_view(run.buffer).substr(run.position + kHeadBytes, size);
  run.position += kHeadBytes + size;
  heap_.push_back(place);
  std::ranges::push_heap(heap_, ComesLater());
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string_view>> SortedSpool::Next() {
  if (const std::optional<size_t> last = std::exchange(last_run_, std::nullopt)) {
    ABSL_RETURN_IF_ERROR(Advance(*last));
  }
  if (heap_.empty()) return std::nullopt;
  std::ranges::pop_heap(heap_, ComesLater());
  const Run& run = runs_[heap_.back()];
  last_run_ = heap_.back();
  heap_.pop_back();
  last_key_ = run.key;
  return run.record;
}

}  // namespace cogd
