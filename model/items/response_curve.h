#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/items/guessing.h"
#include "model/items/logistic.h"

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

// An exercise's v: how much its score depends on each of a few traits φ that cut across concepts.
inline constexpr int kStyleCount = 4;
using Style = std::array<double, kStyleCount>;

// How the chance of knowing an exercise follows from θ:  logit = a (r · θ) - b.
struct ResponseCurve {
  Relevance relevance;
  double discrimination = 1;
  double difficulty = 0;
  double difficulty_variance = 0;  // How unsure b is; large for an exercise with few answers.
  Style style = {};                // Only a Predictor adds v · φ to the logit.
  // How much of the last answer's surprise carries over to this one, as between the steps of one
  // problem. Only a Predictor for ability that changes uses it.
  double carry_over = 0;
  double guess = 0;  // The chance of a right answer without knowing it.

  // `ability` is r · θ.
  Gaussian Logit(Gaussian ability) const {
    return {discrimination * ability.mean - difficulty,
            discrimination * discrimination * ability.variance + difficulty_variance};
  }

  double ExpectedScore(Gaussian ability) const {
    return WithGuessing(Integrate(Logit(ability)), guess).chance;
  }

  // Nearly the logit of the expected score, and quicker to compute. `logit` is that of knowing.
  double ScoreLogit(Gaussian logit) const {
    return LogitWithGuessing(ModeratedLogit(logit), guess);
  }

  bool operator==(const ResponseCurve&) const = default;
};

}  // namespace cogd
