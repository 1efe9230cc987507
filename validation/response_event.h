#pragma once

#include <cstdint>
#include <string>

#include "model/course/response.h"

namespace cogd {

// A response as a caller sends it, with the ids that make retries and regrades safe.
struct ResponseEvent {
  std::string student_id;
  Response response;
  std::string event_id;  // Empty if the caller gave none.
  int64_t revision = 0;

  bool operator==(const ResponseEvent&) const = default;
};

struct StoredEvent {
  ResponseEvent event;
  bool is_voided = false;
};

}  // namespace cogd
