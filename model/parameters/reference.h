#pragma once

#include "model/parameters/model.h"

namespace cogd {

// The scale that a model's own exercises give. In an exam, students score on a concept's
// reference, on average, what they score on its exercises. In practice, where proficiency should
// foretell the score on exercises that are yet to come, it is the typical exercise, flattened by
// how much exercises and days differ.
Reference OwnReference(const Model& model, bool is_practice);

}  // namespace cogd
