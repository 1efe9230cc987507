#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/selection/bank.h"
#include "model/selection/blueprint.h"
#include "model/selection/request.h"

namespace cogd {

// The pool, without what is ruled out before any pick.
class Candidates {
 public:
  // Adds the request's other exercises to `bank`, which has the test's and the history's.
  Candidates(Bank& bank, const SelectionRequest& request, std::span<const int> test,
             std::span<const int> history);

  const std::vector<int>& numbers() const { return numbers_; }  // Ascending.
  void Remove(int place) { numbers_.erase(numbers_.begin() + place); }

  // For when the blueprint admits none of those that are left.
  std::string ExplainShortage(const Blueprint& blueprint) const;

 private:
  enum class Eligibility : uint8_t { kOutside, kEligible, kAnswered, kExcluded, kOffTopic };

  void RuleOut(std::span<const int> exercises, Eligibility eligibility);

  std::vector<Eligibility> eligibility_;  // By exercise.
  std::vector<int> numbers_;
};

}  // namespace cogd
