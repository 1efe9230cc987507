#pragma once

#include "model/course/catalogue.h"
#include "model/course/concept_tree.h"
#include "model/course/labels.h"
#include "model/parameters/model.h"

namespace cogd {

// The model as it applies to a course's present tree, labels and records, without retraining:
//
// - A given label replaces what was inferred, and a cleared one gives way to it.
// - An exercise that has labels or a record, and that the model lacks, is added as typical of its
//   concepts. If its author expects a share of right answers, it gets that share.
// - A retired exercise is marked as such, and an anchor gets its parameters.
// - A new leaf is taken to be like the trained leaves nearest to it in the tree.
//
// Texts and embeddings are not used. Exercises keep their numbers. With the tree and labels of its
// training, a model is unchanged.
Model Relabel(const Model& trained, const ConceptTree& tree, const LabelsByExercise& labels,
              const Catalogue& catalogue = {});

}  // namespace cogd
