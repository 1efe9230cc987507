#pragma once

#include <string>

#include "cogd/v1/check.pb.h"
#include "model/checks/exercise_flags.h"
#include "model/parameters/model.h"

namespace cogd {

v1::ExerciseFlag FlagMessage(ExerciseFlag flag);

v1::ExerciseCheck DescribeCheck(const Model& model, const std::string& exercise_id);

}  // namespace cogd
