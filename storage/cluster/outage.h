#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

namespace cogd::storage {

// The nodes of Citus that the coordinator cannot reach, and their courses.
struct Outage {
  std::set<std::string> nodes;                              // Each as HOST:PORT.
  std::map<std::string, std::string, std::less<>> node_of;  // By course id.
  std::vector<int64_t> reachable_keys;                      // Of all other courses.

  // UNAVAILABLE if the course is on one of the nodes.
  absl::Status Check(std::string_view course_id) const;
};

// Has the coordinator connect to each node. Null if all answer, or if it cannot be asked.
std::shared_ptr<const Outage> FindOutage(const std::string& url);

}  // namespace cogd::storage
