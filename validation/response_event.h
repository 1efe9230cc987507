#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/time/time.h>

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

  bool operator==(const ResponseEvent&) const = default;
};

// Whether a given time is later than the response's arrival, by more than clocks differ. Such a
// time is not stored, because it would sort after the student's later answers and could hide them.
inline bool IsFuture(ResponseTime time, absl::Time arrival) {
  return time.is_given && absl::FromUnixMicros(time.unix_micros) > arrival + absl::Minutes(5);
}

struct StoredEvent {
  ResponseEvent event;
  bool is_voided = false;
};

}  // namespace cogd
