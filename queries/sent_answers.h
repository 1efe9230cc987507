#pragma once

#include <vector>

#include "model/course/response.h"

namespace cogd {

// The answers that a request brings, besides the student's stored ones.
struct SentAnswers {
  std::vector<Response> attempts;
  bool have_event_ids = false;  // Then the stored ones must hold none of these.
};

}  // namespace cogd
