#pragma once

#include "model/parameters/model.h"

namespace cogd {

// Before any answer, the variance of the course's mean logit, and of a concept's around it.
inline constexpr double kCourseLevelVariance = 1;
inline constexpr double kConceptLevelVariance = 0.35;

// What is believed of a course before any answer. It has no exercises; Relabel adds them.
Model PriorModel(const ConceptTree& tree);

}  // namespace cogd
