#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/parameters/model.h"

// What all readers of bytes check. Each throws std::runtime_error with the cause.
namespace cogd {

inline void Require(bool holds, std::string_view otherwise) {
  if (!holds) throw std::runtime_error(std::string(otherwise));
}

inline bool IsIndex(int64_t number, int64_t count) { return number >= 0 && number < count; }

inline void CheckLabels(const Labels& labels, const ConceptTree& tree) {
  for (const std::vector<int>* leaves : {&labels.given, &labels.ruled_out}) {
    for (const int leaf : *leaves)
      Require(IsIndex(leaf, tree.leaf_count()), "a label is outside the tree");
  }
}

inline void CheckSteps(const IrtParameters& parameters) {
  Require(parameters.step_count() <= kMaxScoreSteps && parameters.guessing >= 0 &&
              parameters.guessing < 1 && (!parameters || parameters.discrimination > 0),
          "an exercise's parameters are out of range");
}

inline void CheckWeights(std::span<const ConceptWeight> weights, int dimension_count) {
  for (const ConceptWeight& each : weights)
    Require(IsIndex(each.dimension, dimension_count), "a weight is outside the tree");
}

}  // namespace cogd
