#pragma once

#include "cogd/report/v1/report.pb.h"

namespace cogd {

inline constexpr int kMaxReportedRows = 20;  // Of suspect options, exposures or reviews.

// Keeps the most answered of the exercises that have parameters.
void AddToBankSample(const v1::ListExercisesResponse& page, report::v1::CourseReport& report);

}  // namespace cogd
