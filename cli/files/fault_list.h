#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/status/status.h>

#include "cli/tables/table_reader.h"

namespace cogd {

// Counts the faults of a file and keeps the first 1,000 by line, so that a person can correct the
// whole file at once.
class FaultList {
 public:
  static constexpr int64_t kMaxListed = 1000;

  // An OK status is ignored.
  void Add(int64_t line, const absl::Status& fault);

  int64_t count() const { return count_; }
  // OK if there is no fault.
  absl::Status First(const TableReader& file) const;
  // A printable line for each fault, with its place.
  std::string Lines(const TableReader& file) const;
  // A single fault as it is. With more, an error that counts them, and has their lines in its
  // kFaultListPayload.
  absl::Status All(const TableReader& file) const;
  // " (1000 are listed)" if some are not.
  std::string ListedRemark() const;

 private:
  std::multimap<int64_t, absl::Status> by_line_;
  int64_t count_ = 0;
};

// Calls `take_row` on each row that is left, and reads on after a fault. An error means that the
// rest cannot be read.
absl::Status ForEachListingFaults(TableReader& rows, FaultList& faults,
                                  absl::FunctionRef<absl::Status()> take_row);

}  // namespace cogd
