#include "model/evaluation/simulated_bank.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

namespace cogd {
namespace {

constexpr double kAbilityDeviation = 1.2;

std::vector<int> DrawLeaves(int first, const SimulationOptions& options, Random& random) {
  if (options.concepts_per_exercise == 1) return {first};
  std::set<int> leaves = {first};
  const int wanted = 1 + Below(options.concepts_per_exercise, random);
  while (std::ssize(leaves) < wanted) leaves.insert(Below(options.concepts, random));
  return {leaves.begin(), leaves.end()};
}

}  // namespace

double MeanAt(const std::vector<double>& by_leaf, const std::vector<int>& leaves) {
  double sum = 0;
  for (const int leaf : leaves) sum += by_leaf[leaf];
  return sum / static_cast<double>(leaves.size());
}

SimulatedBank MakeBank(const SimulationOptions& options, Random& random) {
  SimulatedBank bank;
  for (int leaf = 0; leaf < options.concepts; ++leaf) {
    bank.typical_difficulty.push_back(-0.5 + 0.5 * Normal(random));
  }
  bank.shuffled.resize(options.exercises);
  std::iota(bank.shuffled.begin(), bank.shuffled.end(), 0);
  std::ranges::shuffle(bank.shuffled, random);
  bank.items.resize(options.exercises);
  bank.by_leaf.resize(options.concepts);
  for (int place = 0; place < options.exercises; ++place) {
    const int leaf = place % options.concepts;
    const std::vector<int> leaves = DrawLeaves(leaf, options, random);
    for (const int each : leaves) bank.by_leaf[each].push_back(bank.shuffled[place]);
    bank.items[bank.shuffled[place]] = {leaves, std::exp(0.25 * Normal(random)),
                                        MeanAt(bank.typical_difficulty, leaves) +
                                            SimulatedBank::kDifficultySpread * Normal(random)};
  }
  return bank;
}

std::vector<double> DrawAbilities(int leaf_count, Random& random) {
  const double common = Normal(random) / std::numbers::sqrt2;
  double chapter = 0;
  std::vector<double> abilities;
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    if (leaf % kLeavesPerChapter == 0) chapter = Normal(random) / 2;
    abilities.push_back(kAbilityDeviation * (common + chapter + Normal(random) / 2));
  }
  return abilities;
}

}  // namespace cogd
