#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/student/observation.h"
#include "model/training/fit/exercise_step.h"

namespace cogd {

// What some students' answers say about the exercises and the concepts, while ability changes.
struct PracticeEvidence {
  explicit PracticeEvidence(const Model& model)
      : curves(model.exercises.size()), concepts(model.population.dimension_count()) {}

  void Clear() {
    std::ranges::fill(curves, Quadratic<kCurveSize>());
    std::ranges::fill(concepts, Quadratic<2>());
  }

  // Returns the log loss of the student's answers, each predicted from the earlier ones. Of `model`
  // it takes the population and the dynamics.
  double AddStudent(const Model& model, std::span<const Observation> answers);

  std::vector<Quadratic<kCurveSize>> curves;  // By exercise, around parameters of zero.
  std::vector<Quadratic<2>> concepts;         // By dimension, in its learning and forgetting.
};

}  // namespace cogd
