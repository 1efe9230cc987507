#pragma once

#include <cstdint>
#include <string_view>

#include "validation/response_event.h"

// The rule that says which rows are the same answer.
namespace cogd {

// Whether cogd derived an event id from what the response says.
inline bool IsDerivedId(std::string_view event_id) {
  return event_id.size() == 23 && event_id.starts_with('~');
}

// Whether a time names a moment, so that an equal answer at that time is the same answer. Midnight
// UTC stands for a date without a time of day.
inline bool IsMoment(ResponseTime time) {
  constexpr int64_t kDayMicros = int64_t{86'400} * 1'000'000;
  return time.is_given && time.unix_micros % kDayMicros != 0;
}

}  // namespace cogd
