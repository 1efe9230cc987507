#pragma once

#include <span>
#include <vector>

#include "model/course/attempt_policy.h"
#include "model/course/response.h"

namespace cogd {

// Returns one student's attempts up to `at`, earliest first, from the stored responses and the
// answers that a request sent. `stored` must come earliest first.
//
// Under AttemptPolicy::kAll, an answer that is in both lists is returned once, by the rules that
// diagnosis.proto states for `Answer`. The other policies count only one attempt anyway. A
// request that `has_event_ids` has had its stored answers taken out, so its order is no evidence.
std::vector<Response> MergeAttempts(std::vector<Response> stored, std::span<const Response> sent,
                                    AttemptPolicy policy, AsOf at = {}, bool has_event_ids = false);

}  // namespace cogd
