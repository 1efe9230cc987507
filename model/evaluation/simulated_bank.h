#pragma once

#include <random>
#include <vector>

#include "model/evaluation/simulation.h"

// The exercises and the starting abilities, which all kinds of simulated student share.
namespace cogd {

inline constexpr int kLeavesPerChapter = 3;

using Random = std::mt19937_64;

inline double Normal(Random& random) { return std::normal_distribution<>()(random); }
inline int Below(int bound, Random& random) {
  return std::uniform_int_distribution<>(0, bound - 1)(random);
}

struct SimulatedBank {
  struct Item {
    std::vector<int> leaves;  // Ascending.
    double discrimination;
    double difficulty;
  };
  std::vector<Item> items;                // By exercise.
  std::vector<int> shuffled;              // Exercises; the first of them cover every leaf.
  std::vector<std::vector<int>> by_leaf;  // Exercises.
  static constexpr double kDifficultySpread = 0.8;  // Of exercises, around the typical one.
  std::vector<double> typical_difficulty;
};

SimulatedBank MakeBank(const SimulationOptions& options, Random& random);

// One student's, by leaf. Half of a leaf's variance is common to all leaves, a quarter is its
// chapter's, and a quarter is its own.
std::vector<double> DrawAbilities(int leaf_count, Random& random);

double MeanAt(const std::vector<double>& by_leaf, const std::vector<int>& leaves);

}  // namespace cogd
