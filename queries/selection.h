#pragma once

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/selection/curve_table.h"
#include "model/student/stored_student.h"
#include "queries/served_model.h"

namespace cogd {

// `curves` must be the model's.
absl::Status DescribeNextExercises(const ServedModel& served, const CurveTable& curves,
                                   const StoredStudent& stored, SentAnswers sent,
                                   const v1::SelectNextExercisesRequest& request,
                                   v1::SelectNextExercisesResponse& reply);

}  // namespace cogd
