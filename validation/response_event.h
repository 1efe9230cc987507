#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/course/response.h"

namespace cogd {

// A response as a caller sends it, with the ids that make retries and regrades safe.
struct ResponseEvent {
  std::string student_id;
  Response response;
  std::string event_id;  // Empty if the caller gave none.
  int64_t revision = 0;
  std::optional<int> import_id;
  // It was sent as it happened, so without a time it happened when it arrived.
  bool is_live = false;
  std::string choice;  // The chosen option, if the caller gave one.

  bool operator==(const ResponseEvent&) const = default;
};

struct StoredEvent {
  ResponseEvent event;
  bool is_voided = false;
  bool is_time_assumed = false;  // The time is the arrival of a live answer that had none.

  bool HasOwnTime() const { return event.response.time.is_given && !is_time_assumed; }
  bool operator==(const StoredEvent&) const = default;
};

}  // namespace cogd
