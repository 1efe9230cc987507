#include "model/course/merge_attempts.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string_view>
#include <utility>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

// Earlier than every valid time, and within the 63 bits of a ResponseTime.
constexpr int64_t kBeforeAllTimes = std::numeric_limits<int64_t>::min() / 4;

struct Attempt {
  ResponseTime time;
  double score;
  size_t place;            // Among the stored responses, followed by the sent ones.
  bool is_paired = false;  // The other list has an attempt with the same time and score.
  bool is_duplicate = false;
};

// One student's attempts at one exercise, earliest first.
struct Attempts {
  std::vector<Attempt> stored;
  std::vector<Attempt> sent;
};

void PairByTime(Attempts& attempts) {
  std::multimap<std::pair<int64_t, double>, Attempt*> unpaired;
  for (Attempt& stored : attempts.stored) {
    if (const AsOf time = stored.time.IfGiven()) {
      unpaired.emplace(std::pair(*time, stored.score), &stored);
    }
  }
  for (Attempt& sent : attempts.sent) {
    const auto found = unpaired.find({int64_t{sent.time.unix_micros}, sent.score});
    if (!sent.time.is_given || found == unpaired.end()) continue;
    found->second->is_paired = sent.is_paired = sent.is_duplicate = true;
    unpaired.erase(found);
  }
}

bool MayBeTheSame(const Attempt& stored, const Attempt& sent) {
  if (stored.score != sent.score || stored.is_paired != sent.is_paired) return false;
  return !stored.time.is_given || !sent.time.is_given || stored.time == sent.time;
}

// Matches the longest tail of the stored attempts to the head of the sent ones.
void PairByOrder(Attempts& attempts) {
  for (size_t length = std::min(attempts.stored.size(), attempts.sent.size()); length > 0;
       --length) {
    ThrowIfCancelled();
    const std::span<Attempt> tail = std::span(attempts.stored).last(length);
    const std::span<Attempt> head = std::span(attempts.sent).first(length);
    if (!std::ranges::equal(tail, head, MayBeTheSame)) continue;
    for (size_t i = 0; i < length; ++i) {
      // If only one of the two has a time, that one is kept.
      (head[i].time.is_given && !tail[i].time.is_given ? tail : head)[i].is_duplicate = true;
    }
    return;
  }
}

// `attempts` are `stored_count` stored responses, followed by the sent ones.
std::vector<Response> WithoutDuplicates(std::vector<Response> attempts, size_t stored_count,
                                        bool goes_by_order) {
  std::map<std::string_view, Attempts> by_exercise;
  for (size_t i = stored_count; i < attempts.size(); ++i) {
    by_exercise[attempts[i].exercise].sent.push_back({attempts[i].time, attempts[i].Fraction(), i});
  }
  for (size_t i = 0; i < stored_count; ++i) {
    const auto found = by_exercise.find(attempts[i].exercise);
    if (found == by_exercise.end()) continue;
    found->second.stored.push_back({attempts[i].time, attempts[i].Fraction(), i});
  }
  std::vector<bool> is_duplicate(attempts.size());
  for (auto& [exercise, own] : by_exercise) {
    PairByTime(own);
    if (goes_by_order) PairByOrder(own);
    for (const Attempt& each : own.stored) is_duplicate[each.place] = each.is_duplicate;
    for (const Attempt& each : own.sent) is_duplicate[each.place] = each.is_duplicate;
  }
  std::vector<Response> kept;
  kept.reserve(attempts.size());
  for (size_t i = 0; i < attempts.size(); ++i) {
    if (!is_duplicate[i]) kept.push_back(std::move(attempts[i]));
  }
  return kept;
}

}  // namespace

std::vector<Response> MergeAttempts(std::vector<Response> stored, std::span<const Response> sent,
                                    AttemptPolicy policy, AsOf at, bool has_event_ids) {
  std::vector<Response> attempts = std::move(stored);
  KeepUntil(attempts, at);
  const size_t stored_count = attempts.size();
  // An answer without a time is sorted after everything before it.
  int64_t latest = attempts.empty() ? kBeforeAllTimes : int64_t{attempts.back().time.unix_micros};
  attempts.reserve(stored_count + sent.size());
  for (const Response& answer : sent) {
    const AsOf time = answer.time.IfGiven();
    if (time && at && *time > *at) continue;
    latest = std::max(latest, time.value_or(latest));
    attempts.emplace_back(answer).time.unix_micros = time.value_or(latest);
  }
  if (policy == AttemptPolicy::kAll && stored_count > 0 && attempts.size() > stored_count) {
    attempts = WithoutDuplicates(std::move(attempts), stored_count, !has_event_ids);
  }
  const auto time_of = [](const Response& each) -> int64_t { return each.time.unix_micros; };
  if (!std::ranges::is_sorted(attempts, {}, time_of)) {
    std::ranges::stable_sort(attempts, {}, time_of);
  }
  return attempts;
}

}  // namespace cogd
