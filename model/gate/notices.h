#pragma once

#include <string>
#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

// What a reader of a model's results should know, although the model may serve. `model` was trained
// on `data`, and has the course's labels and records.
std::vector<std::string> NoticesOn(const Model& model, const DataSet& data);

}  // namespace cogd
