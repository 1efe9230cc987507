#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "model/course/response.h"

// Timed responses to the exercises of LearningModel.
namespace cogd {

inline constexpr int64_t kMinuteMicros = 60'000'000;
inline constexpr int64_t kDayMicros = kMinuteMicros * 24 * 60;
inline constexpr int64_t kTermStart = 1'767'225'600'000'000;  // 1 January 2026.

inline int64_t LastTime(const std::vector<Response>& log) {
  return log.empty() ? kTermStart : int64_t{log.back().time.unix_micros};
}

// Adds answers to a leaf's exercises, from the hardest down if they are right and from the easiest
// up if they are wrong. They start after `pause`, and are a minute apart.
inline void AddSitting(std::vector<Response>& log, int leaf, int count, double score,
                       int64_t pause = kMinuteMicros) {
  for (int i = 0; i < count; ++i) {
    log.push_back({"k" + std::to_string(leaf) + "-" + std::to_string(score > 0 ? 19 - i : i), score,
                   1, ResponseTime::Given(LastTime(log) + (i == 0 ? pause : kMinuteMicros))});
  }
}

// Has repeats and pauses of days. No two times are equal.
inline std::vector<Response> RandomLog(int count, std::mt19937& random) {
  std::vector<Response> log;
  for (int i = 0; i < count; ++i) {
    const int64_t unit = random() % 5 == 0 ? kDayMicros : kMinuteMicros;
    const int64_t time = LastTime(log) + unit * static_cast<int64_t>(1 + random() % 9);
    const std::string leaf = std::to_string(random() % 4);
    log.push_back({"k" + leaf + "-" + std::to_string(8 + random() % 4),
                   random() % 4 == 0 ? 0.0 : 1.0, 1, ResponseTime::Given(time)});
  }
  return log;
}

}  // namespace cogd
