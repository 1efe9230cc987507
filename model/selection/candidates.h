#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/selection/bank.h"
#include "model/selection/blueprint.h"
#include "model/selection/request.h"
#include "model/student/student.h"

namespace cogd {

// Whether a further attempt at an exercise is new evidence. Under the policy `all` that takes a
// model in which ability changes, since any other pools the attempts into one answer.
bool RepeatsCount(const Student& student);

// An exercise that the student has answered before.
struct Repeat {
  int exercise;
  int answers_since;  // With its own last one.
};

// The exercises of the pool that the request does not rule out.
class Candidates {
 public:
  // Adds the request's other exercises to `bank`, which already has those of the test.
  // Unless `topics` is empty, only exercises on those nodes of the tree are eligible.
  Candidates(Bank& bank, const SelectionRequest& request, std::span<const int> test,
             const Student& student, std::span<const int> topics);

  const std::vector<int>& numbers() const { return numbers_; }  // Ascending.
  // Those that were repeats at the start, in ascending order.
  const std::vector<Repeat>& repeats() const { return repeats_; }
  void Remove(int place) { numbers_.erase(numbers_.begin() + place); }

  // Says why no exercise is left. Call it when the blueprint admits none of the candidates.
  std::string ExplainShortage(const Blueprint& blueprint) const;

 private:
  enum class Eligibility : uint8_t {
    kOutside,
    kEligible,
    kRetired,
    kAnswered,
    kExcluded,
    kOffTopic,
    kUncalibrated,
    kOverexposed
  };

  void RuleOut(std::span<const int> exercises, Eligibility eligibility);

  std::vector<Eligibility> eligibility_;  // By exercise.
  std::vector<int> numbers_;
  std::vector<Repeat> repeats_;
};

}  // namespace cogd
