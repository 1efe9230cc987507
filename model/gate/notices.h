#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

// How the notice starts that a student's proficiencies are all much the same.
inline constexpr std::string_view kAlikeNotice = "the answers hardly tell the concepts apart";

// What a reader of a model's results should know, although the model may serve. `model` was trained
// on `data`, and has the course's labels and records.
std::vector<std::string> NoticesOn(const Model& model, const DataSet& data);

}  // namespace cogd
