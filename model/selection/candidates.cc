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
  std::vector<bool> is_wanted(bank.tree().leaf_count());
  for (const int node : nodes) {
    for (const int leaf : bank.tree().LeavesUnder(node)) is_wanted[leaf] = true;
  }
  std::vector<int> exercises;
  for (int exercise = 0; exercise < bank.size(); ++exercise) {
    bool is_on_topic = false;
    bank.ForEachLeaf(exercise, [&](int leaf) { is_on_topic = is_on_topic || is_wanted[leaf]; });
    if (!is_on_topic) exercises.push_back(exercise);
  }
  return exercises;
}

}  // namespace

Candidates::Candidates(Bank& bank, const SelectionRequest& request, std::span<const int> test,
                       std::span<const int> history) {
  const Constraints& constraints = request.constraints;
  const std::vector<int> excluded = Numbers(bank, constraints.excluded);
  const std::vector<int> pool =
      constraints.pool ? Numbers(bank, *constraints.pool) : std::vector<int>();
  fates_.resize(bank.size(), Fate::kOutside);
  if (!constraints.pool) std::fill_n(fates_.begin(), bank.known_count(), Fate::kFree);
  for (const int exercise : pool) fates_[exercise] = Fate::kFree;

  RuleOut(test, Fate::kAnswered);
  if (!constraints.allows_repeats) RuleOut(history, Fate::kAnswered);
  RuleOut(excluded, Fate::kExcluded);
  if (request.goal == Goal::kPractise && !request.nodes.empty()) {
    RuleOut(OffTopic(bank, request.nodes), Fate::kOffTopic);
  }
  numbers_.resize(fates_.size());
  std::iota(numbers_.begin(), numbers_.end(), 0);
  std::erase_if(numbers_, [this](int exercise) { return fates_[exercise] != Fate::kFree; });
}

void Candidates::RuleOut(std::span<const int> exercises, Fate fate) {
  for (const int exercise : exercises) {
    if (fates_[exercise] == Fate::kFree) fates_[exercise] = fate;
  }
}

std::string Candidates::ExplainShortage(const Blueprint& blueprint) const {
  const auto count = [this](Fate fate) { return std::ranges::count(fates_, fate); };
  const std::array<std::pair<int64_t, std::string>, 5> parts = {{
      {count(Fate::kFree) - std::ssize(numbers_), "selected"},
      {count(Fate::kAnswered), "answered"},
      {count(Fate::kExcluded), "excluded"},
      {count(Fate::kOffTopic), "on other concepts"},
      {std::ssize(numbers_), "barred by " + blueprint.Barring(numbers_)},
  }};
  std::string text = std::format("{} in the pool", std::ssize(fates_) - count(Fate::kOutside));
  for (const auto& [number, fate] : parts) {
    if (number > 0) text += std::format("; {} {}", number, fate);
  }
  return text;
}

}  // namespace cogd
