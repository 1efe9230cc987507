#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "validation/response_event.h"

namespace cogd {

// Makes event ids for the responses of one file that have none, so that importing it again adds
// nothing. Databases hold these ids, so the way of making them must not change.
class MadeEventIds {
 public:
  // `row` is the whole row that the response is from. Rows that differ only in other columns, such
  // as a concept, get one id. Identical rows without a time are separate attempts.
  std::string For(const ResponseEvent& event, std::span<const std::string> row);

 private:
  absl::flat_hash_map<uint64_t, uint32_t> repeats_;  // By the hash of a response and its row.
};

}  // namespace cogd
