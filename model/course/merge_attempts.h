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
// diagnosis.proto states for `Answer`. The other policies count only one attempt anyway.
std::vector<Response> MergeAttempts(std::vector<Response> stored, std::span<const Response> sent,
                                    AttemptPolicy policy, AsOf at = {});

}  // namespace cogd
