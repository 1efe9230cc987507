#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "model/course/response.h"

namespace cogd {

// Which of a student's attempts at one exercise count. Databases hold these numbers.
enum class AttemptPolicy : uint8_t { kFirst = 1, kLatest = 2, kBest = 3, kAll = 4 };

// What to tell users if their policy leaves out more than a twentieth of the responses. Otherwise
// it is empty.
inline std::string LeftOutNotice(int64_t left_out, int64_t total) {
  if (20 * left_out <= total) return "";
  return "the attempt policy leaves out " + std::to_string(left_out) + " of " +
         std::to_string(total) +
         " responses, which repeat an exercise; to count every attempt, use --attempt-policy all";
}

// Removes the attempts that are later than `at`.
template <typename Attempt>
void KeepUntil(std::vector<Attempt>& attempts, AsOf at) {
  if (!at) return;
  std::erase_if(attempts, [&](const Attempt& each) { return each.time.unix_micros > *at; });
}

// Removes the responses that do not count. `attempts` are one student's, earliest first, and the
// rest keep their order.
template <typename Attempt>
void KeepCounted(std::vector<Attempt>& attempts, AttemptPolicy policy) {
  if (policy == AttemptPolicy::kAll) return;
  // Sorting places is quicker than a set, which would allocate for each attempt.
  std::vector<int> places(attempts.size());
  std::iota(places.begin(), places.end(), 0);
  if (policy == AttemptPolicy::kLatest) std::ranges::reverse(places);
  if (policy == AttemptPolicy::kBest) {
    std::ranges::stable_sort(places, {}, [&](int place) { return -attempts[place].Fraction(); });
  }
  const auto exercise_at = [&](int place) -> const auto& { return attempts[place].exercise; };
  std::ranges::stable_sort(places, {}, exercise_at);
  places.erase(std::ranges::unique(places, {}, exercise_at).begin(), places.end());
  if (places.size() == attempts.size()) return;
  std::ranges::sort(places);
  std::vector<Attempt> counted;
  counted.reserve(places.size());
  for (const int place : places) counted.push_back(std::move(attempts[place]));
  attempts = std::move(counted);
}

}  // namespace cogd
