#pragma once

#include <vector>

#include "model/course/attempt_policy.h"
#include "model/student/readiness.h"

namespace cogd {

struct HistoryOptions {
  AttemptPolicy attempt_policy = AttemptPolicy::kFirst;
  double mastery_threshold = kDefaultMasteryThreshold;
  int max_points = 50;  // At least 1.
  AsOf end;             // Later attempts are left out, and the last point is as of this time.
  std::span<const MasteryRecord> recorded;
};

struct HistoryPoint {
  int attempts;  // The number of attempts so far, whether they count or not.
  AsOf time;     // The last attempt's time if it was given, or the history's end.
  std::vector<Proficiency> diagnosis;  // By node. It is what Diagnose gives for those attempts.
  std::vector<Readiness> readiness;
};

// A student's proficiency after each attempt or, if there are more attempts than points, after
// evenly spaced ones that include the last. `attempts` come earliest first.
std::vector<HistoryPoint> TraceHistory(const Model& model, std::vector<Response> attempts,
                                       const HistoryOptions& options);

}  // namespace cogd
