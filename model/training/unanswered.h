#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/parameters/model.h"
#include "model/training/label_sources/content.h"
#include "model/training/label_sources/ridge.h"

namespace cogd {

struct UnansweredOptions {
  // Difficulty is predicted from the content of at most this many exercises, those with the most
  // answers. More cost time.
  size_t max_examples = 5000;
  // The prediction is judged on each of this many parts of them, when fitted to the others.
  int parts = 5;
  // It is used only if its gain on those is this many standard errors. A lower bar uses it on more
  // courses, and on some where it is noise.
  double min_standard_errors = 2;
  RidgeOptions ridge = {.penalty = 2};
};

// Appends the content's exercises that have no answers to a model of those that have. Each gets the
// typical curve of its concepts, with the difficulty moved by what its text and embedding suggest.
// inferred: by exercise of the content.
void AddUnansweredExercises(Model& model, const Content& content,
                            std::span<const std::vector<ConceptWeight>> inferred,
                            const UnansweredOptions& options);

}  // namespace cogd
