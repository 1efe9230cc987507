#pragma once

#include <random>
#include <vector>

#include "model/parameters/model.h"
#include "model/selection/selection.h"
#include "model/student/stored_student.h"

namespace cogd {

// Chapters "c0" and "c1" over the leaves "k0" to "k5", and the exercises "e0" to "e29". Exercise n
// is labelled with leaf n % 6 if n < 12, and otherwise inferred to test it.
Model RandomModel(std::mt19937& random);

// Flat leaves "k0", "k1"... that correlate by a half. Leaf n has the exercises "kn-0", "kn-1"...,
// whose difficulties rise evenly from -3 to 3.
Model EvenModel(int leaf_count, int exercises_per_leaf);

// EvenModel(4, 20), for students who learn with practice and forget over days.
Model LearningModel();

// `history` is what is stored of the student.
inline Selection SelectNext(const Model& model, const SelectionRequest& request,
                            const std::vector<Response>& history = {},
                            const StudentOptions& options = {AttemptPolicy::kFirst}) {
  const StoredStudent stored(model, history, options);
  return SelectNext(*stored.At(request.at, {request.test}), CurveTable(model), request);
}

// Σ, entry by entry.
Eigen::MatrixXd CovarianceOf(const Population& population);

LabelsByExercise LabelsOf(const Model& model);

// Right and wrong answers to `count` different exercises.
std::vector<Response> RandomResponses(const Model& model, int count, std::mt19937& random);

}  // namespace cogd
