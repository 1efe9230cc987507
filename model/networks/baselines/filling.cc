#include "model/networks/baselines/filling.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <stdexcept>

#include "model/course/similarities.h"

namespace cogd {
namespace {

constexpr size_t kVoters = 5;
constexpr int kFilledConcepts = 2;

// Of equal counts, the nearer voter's concept comes first.
std::vector<ConceptWeight> CountVotes(std::span<const Entry> voters,
                                      std::span<const Labels> labels) {
  std::vector<ConceptWeight> votes;
  double total = 0;
  for (const Entry& voter : voters) {
    for (const int leaf : labels[voter.column].given) {
      const auto known = std::ranges::find(votes, leaf, &ConceptWeight::dimension);
      (known != votes.end() ? *known : votes.emplace_back(leaf, 0)).weight += 1;
      total += 1;
    }
  }
  std::ranges::stable_sort(votes, std::greater(), &ConceptWeight::weight);
  for (ConceptWeight& vote : votes) vote.weight /= total;
  return votes;
}

}  // namespace

std::vector<std::vector<ConceptWeight>> VoteOnConcepts(const DataSet& data) {
  const int exercise_count = static_cast<int>(data.labels.size());
  const auto is_labelled = [&](int exercise) { return !data.labels[exercise].given.empty(); };
  std::vector<Entry> all_labelled;
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    if (is_labelled(exercise)) all_labelled.push_back({exercise, 0});
  }
  if (all_labelled.empty()) {
    throw std::runtime_error("this model needs a label on at least one answered exercise");
  }
  const std::vector<ConceptWeight> commonest = CountVotes(all_labelled, data.labels);

  const SparseRows by_exercise = data.scores.Transposed(exercise_count);
  Similarities similarities(exercise_count);
  std::vector<std::vector<ConceptWeight>> votes(exercise_count);
  for (int exercise = 0; exercise < exercise_count; ++exercise) {
    if (is_labelled(exercise)) continue;
    // Eq. 10 divides by the exercise's own answers, which does not change who is nearest to it.
    for (const auto& [student, score] : by_exercise.Row(exercise)) {
      for (const Entry& other : data.scores.Row(student)) {
        if (is_labelled(other.column) && IsRight(other.value) == IsRight(score)) {
          similarities.Add(other.column, 1);
        }
      }
    }
    const std::vector<Entry> voters = similarities.TakeNearest(exercise, kVoters);
    votes[exercise] = voters.empty() ? commonest : CountVotes(voters, data.labels);
  }
  return votes;
}

std::vector<Labels> FillLabels(std::span<const Labels> labels,
                               std::span<const std::vector<ConceptWeight>> votes) {
  std::vector<Labels> filled(labels.begin(), labels.end());
  for (size_t exercise = 0; exercise < filled.size(); ++exercise) {
    std::vector<int>& given = filled[exercise].given;
    if (!given.empty()) continue;
    for (const ConceptWeight& vote : std::views::take(votes[exercise], kFilledConcepts)) {
      given.push_back(vote.dimension);
    }
    std::ranges::sort(given);
  }
  return filled;
}

}  // namespace cogd
