#include "model/student/history.h"

#include <algorithm>

namespace cogd {

std::vector<HistoryPoint> TraceHistory(const Model& model, std::vector<Response> attempts,
                                       const HistoryOptions& options) {
  const AsOf& end = options.end;
  KeepUntil(attempts, end);
  std::vector<HistoryPoint> points;
  // Each point starts afresh, since under some policies an attempt displaces an earlier one.
  const auto add_point = [&](int64_t count, AsOf time) {
    const std::vector<Observation> observations = Observe(
        model, std::vector(attempts.begin(), attempts.begin() + count), options.attempt_policy);
    HistoryPoint& point =
        points.emplace_back(static_cast<int>(count), time,
                            Diagnose(model, observations, options.mastery_threshold, time));
    point.readiness =
        AssessReadiness(model, observations, point.diagnosis, options.mastery_threshold, time);
  };
  const int64_t total = std::ssize(attempts);
  const int64_t spaced = std::min<int64_t>(total, options.max_points - (end ? 1 : 0));
  for (int64_t point = 1; point <= spaced; ++point) {
    const int64_t count = point * total / spaced;
    add_point(count, attempts[count - 1].time.IfGiven());
  }
  if (end) add_point(total, end);
  return points;
}

}  // namespace cogd
