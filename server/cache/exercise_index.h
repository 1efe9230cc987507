#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/checks/exercise_flags.h"
#include "model/parameters/model.h"

namespace cogd {

// What a search needs to know of an exercise.
struct IndexedExercise {
  std::string sort_key;
  std::string id;
  std::vector<int> leaves;  // Its given concepts, or else its likeliest one.
  std::vector<ExerciseFlag> flags;
  bool is_labelled = false;
  bool is_unsure = false;
  bool is_suspect = false;
  bool is_retired = false;

  static IndexedExercise Of(const std::string& id, const Model& model);
  // In natural order.
  bool operator<(const IndexedExercise& other) const;
};

// Of all the model's exercises, sorted.
std::vector<IndexedExercise> IndexExercises(const Model& model);

}  // namespace cogd
