#pragma once

#include "model/parameters/model.h"

namespace cogd {

// The scale that a model's own exercises give. In an exam it is each concept's typical exercise. In
// practice, where proficiency should foretell the score on exercises that are yet to come, that
// curve is flattened by how much exercises and days differ.
Reference OwnReference(const Model& model, bool is_practice);

}  // namespace cogd
