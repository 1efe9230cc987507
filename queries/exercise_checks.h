#pragma once

#include <string>

#include "cogd/v1/check.pb.h"
#include "model/parameters/model.h"

namespace cogd {

v1::ExerciseCheck DescribeCheck(const Model& model, const std::string& exercise_id);

}  // namespace cogd
