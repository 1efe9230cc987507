#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/items/scoring.h"

namespace cogd {

// A student's θ has one dimension for each leaf concept and, after them, a *general* one. It stands
// in for whatever part of an exercise's concepts is unknown.
struct ConceptWeight {
  int dimension;
  double weight;

  bool operator==(const ConceptWeight&) const = default;
};

// An exercise's r: a few weights that sum to 1.
using Relevance = std::vector<ConceptWeight>;

inline Relevance EvenRelevance(std::span<const int> leaves) {
  Relevance relevance;
  relevance.reserve(leaves.size());
  for (const int leaf : leaves) {
    relevance.push_back({leaf, 1.0 / static_cast<double>(leaves.size())});
  }
  return relevance;
}

// r · x, where `value_of` gives x for a dimension.
double Mix(const Relevance& relevance, const auto& value_of) {
  double sum = 0;
  for (const auto& [dimension, weight] : relevance) sum += weight * value_of(dimension);
  return sum;
}

// An exercise's v: how much its score depends on each of a few traits φ that cut across concepts.
inline constexpr int kStyleCount = 4;
using Style = std::array<double, kStyleCount>;
// A diagnosis ignores them. With them, a right answer could be put down to a style so firmly that
// it lowered the proficiency in its own concept.
enum class Styles : uint8_t { kIgnored, kUsed };

// How an exercise's score follows from θ. The logit of knowing it is a (r · θ) - b.
struct ResponseCurve {
  Relevance relevance;
  double discrimination = 1;
  double difficulty = 0;
  double difficulty_variance = 0;  // How unsure b is; large for an exercise with few answers.
  Style style = {};                // A forecast adds v · φ to the logit.
  // How much of the last answer's surprise carries over to this one, as between the steps of one
  // problem. Only a forecast for ability that changes uses it.
  double carry_over = 0;
  double guess = 0;  // The chance of a right answer without knowing it.
  Family family;
  // Its own part of each of the corrector's embeddings. Empty if it had too few answers for one.
  std::vector<float> embedding;
  bool is_anchored =
      false;  // Then a, b, the guess and the family are given, and nothing moves them.

  Scoring scoring() const { return {guess, family ? &family : nullptr}; }

  // `ability` is r · θ.
  template <typename T = double>
  BasicGaussian<T> Logit(const BasicGaussian<T>& ability) const {
    return {discrimination * ability.mean - difficulty,
            discrimination * discrimination * ability.variance + difficulty_variance};
  }

  double ExpectedScore(Gaussian ability) const {
    return scoring().Terms(Integrate(Logit(ability)), 0).expected;
  }

  bool operator==(const ResponseCurve&) const = default;
};

}  // namespace cogd
