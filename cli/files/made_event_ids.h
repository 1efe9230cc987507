#pragma once

#include <cstdint>
#include <string>

#include "validation/response_event.h"

namespace cogd {

// The event id of a response that has none, with which importing its file again adds nothing.
// `attempt` counts the student's earlier attempts at the exercise with the same score, and matters
// only without a time. Databases hold these ids, so the way of making them must not change.
std::string MakeEventId(const ResponseEvent& event, uint32_t attempt);

}  // namespace cogd
