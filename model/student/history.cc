#include "model/student/history.h"

#include <algorithm>

namespace cogd {

std::vector<HistoryPoint> TraceHistory(const Model& model, std::vector<Response> attempts,
                                       const HistoryOptions& options) {
  const AsOf& end = options.end;
  KeepUntil(attempts, end);
  std::vector<HistoryPoint> points;
  Student student(model, std::span<const Response>(),
                  {options.attempt_policy, options.mastery_threshold, options.recorded});
  int taken = 0;
  const auto add_point = [&](int64_t count, AsOf time) {
    while (taken < count) student.Take(attempts[taken++]);
    HistoryPoint& point = points.emplace_back(taken, time, student.Diagnose(time));
    point.readiness = AssessReadiness(student, point.diagnosis, time);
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
