#pragma once

#include <span>
#include <string>

#include <absl/status/status.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/selection/curve_table.h"
#include "model/student/stored_student.h"
#include "queries/served_model.h"

namespace cogd {

// Whether the request is to measure, and so counts towards exposure.
bool IsTest(const v1::SelectNextExercisesRequest& request);

// `curves` must be the model's. The `overexposed` exercises are not selected.
absl::Status DescribeNextExercises(const ServedModel& served, const CurveTable& curves,
                                   const StoredStudent& stored, SentAnswers sent,
                                   const v1::SelectNextExercisesRequest& request,
                                   v1::SelectNextExercisesResponse& reply,
                                   std::span<const std::string> overexposed = {});

}  // namespace cogd
