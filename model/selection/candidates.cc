#include "model/selection/candidates.h"

#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <utility>

namespace cogd {
namespace {

std::vector<int> Numbers(Bank& bank, const ExerciseIds& ids) {
  std::vector<int> numbers;
  numbers.reserve(ids.size());
  for (const std::string_view id : ids) numbers.push_back(bank.Add(id));
  return numbers;
}

std::vector<int> OffTopic(const Bank& bank, std::span<const int> nodes) {
  const auto is_on_topic = bank.OnTopicTest(nodes);
  std::vector<int> exercises;
  for (int exercise = 0; exercise < bank.size(); ++exercise) {
    if (!is_on_topic(exercise)) exercises.push_back(exercise);
  }
  return exercises;
}

std::vector<int> Uncalibrated(const Bank& bank) {
  std::vector<int> exercises;
  for (int exercise = 0; exercise < bank.size(); ++exercise) {
    if (!bank[exercise].bank_entry.parameters) exercises.push_back(exercise);
  }
  return exercises;
}

// Calls `take(exercise, last_place)` for those of the bank that the student has answered, in order.
template <typename Take>
void ForEachAnswered(const Bank& bank, const Student& student, const Take& take) {
  using Visit = Trail::Visit;
  const std::span<const Visit> visits = student.trail().Visits();
  for (const auto& [exercise, last_place] : visits) {
    if (exercise >= 0) take(static_cast<int>(exercise), last_place);
  }
  for (int unknown = bank.known_count(); unknown < bank.size(); ++unknown) {
    const int64_t key = Upcoming(bank.model(), bank.Id(unknown)).exercise;
    for (const Visit& visit : std::ranges::equal_range(visits, key, {}, &Visit::exercise)) {
      take(unknown, visit.last_place);
    }
  }
}

}  // namespace

bool RepeatsCount(const Student& student) {
  const Model& model = student.model();
  const AttemptPolicy policy = student.options().attempt_policy;
  return policy == AttemptPolicy::kAll ? !model.dynamics.IsStill() || !model.pools_repeats
                                       : policy != AttemptPolicy::kFirst;
}

Candidates::Candidates(Bank& bank, const SelectionRequest& request, std::span<const int> test,
                       const Student& student, std::span<const int> topics) {
  const Constraints& constraints = request.constraints;
  const std::vector<int> excluded = Numbers(bank, constraints.excluded);
  const std::vector<int> overexposed = Numbers(bank, constraints.overexposed);
  const std::vector<int> pool =
      constraints.pool ? Numbers(bank, *constraints.pool) : std::vector<int>();
  eligibility_.resize(bank.size(), Eligibility::kOutside);
  if (!constraints.pool)
    std::fill_n(eligibility_.begin(), bank.known_count(), Eligibility::kEligible);
  for (const int exercise : pool) eligibility_[exercise] = Eligibility::kEligible;

  RuleOut(bank.curves().retired(), Eligibility::kRetired);
  RuleOut(test, Eligibility::kAnswered);
  const bool goal_repeats =
      request.goal == Goal::kReview || (request.goal == Goal::kLearn && RepeatsCount(student));
  const bool allows_repeats = constraints.allows_repeats || goal_repeats;
  const auto answer_count = static_cast<int>(student.answer_count());
  ForEachAnswered(bank, student, [&](int exercise, int last_place) {
    if (allows_repeats) {
      repeats_.push_back({exercise, answer_count - last_place});
    } else {
      RuleOut({&exercise, 1}, Eligibility::kAnswered);
    }
  });
  RuleOut(excluded, Eligibility::kExcluded);
  if (!topics.empty()) RuleOut(OffTopic(bank, topics), Eligibility::kOffTopic);
  if (request.goal == Goal::kScore && constraints.new_exercise_share == 0) {
    RuleOut(Uncalibrated(bank), Eligibility::kUncalibrated);
  }
  RuleOut(overexposed, Eligibility::kOverexposed);
  numbers_.resize(eligibility_.size());
  std::iota(numbers_.begin(), numbers_.end(), 0);
  const auto is_out = [this](int exercise) {
    return eligibility_[exercise] != Eligibility::kEligible;
  };
  std::erase_if(numbers_, is_out);
  std::erase_if(repeats_, [&](const Repeat& repeat) { return is_out(repeat.exercise); });
}

void Candidates::RuleOut(std::span<const int> exercises, Eligibility eligibility) {
  for (const int exercise : exercises) {
    if (eligibility_[exercise] == Eligibility::kEligible) eligibility_[exercise] = eligibility;
  }
}

std::string Candidates::ExplainShortage(const Blueprint& blueprint) const {
  const auto count = [this](Eligibility eligibility) {
    return std::ranges::count(eligibility_, eligibility);
  };
  const std::string barring = blueprint.Barring(numbers_);
  const std::array<std::pair<int64_t, std::string>, 8> parts = {{
      {count(Eligibility::kEligible) - std::ssize(numbers_), "selected"},
      {count(Eligibility::kRetired), "retired"},
      {count(Eligibility::kAnswered), "answered"},
      {count(Eligibility::kExcluded), "excluded"},
      {count(Eligibility::kOffTopic), "on other concepts"},
      {count(Eligibility::kUncalibrated), "without parameters"},
      {count(Eligibility::kOverexposed), "at the course's max_exposure"},
      {std::ssize(numbers_),
       barring.empty() ? "on mastered or blocked concepts" : "barred by " + barring},
  }};
  std::string text =
      std::format("{} in the pool", std::ssize(eligibility_) - count(Eligibility::kOutside));
  for (const auto& [number, reason] : parts) {
    if (number > 0) text += std::format("; {} {}", number, reason);
  }
  return text;
}

}  // namespace cogd
