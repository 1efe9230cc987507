#pragma once

#include "model/course/concept_tree.h"
#include "model/course/labels.h"
#include "model/parameters/model.h"

namespace cogd {

// The model as it applies to a course's present tree and labels, without retraining:
//
// - A given label replaces what was inferred, and a cleared one gives way to it.
// - A labelled exercise that the model lacks is added as typical of its concepts.
// - A new leaf is taken to be like the trained leaves nearest to it in the tree.
//
// Exercises keep their numbers. With the tree and labels of its training, a model is unchanged.
Model Relabel(const Model& trained, const ConceptTree& tree, const LabelsByExercise& labels);

}  // namespace cogd
