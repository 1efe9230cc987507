#pragma once

#include <span>
#include <string>
#include <vector>

#include "cogd/v1/group.pb.h"
#include "model/student/norm.h"
#include "queries/served_model.h"

namespace cogd {

// `attempts` and `recorded` are by student, and `course_norms` by node. Changes are measured from
// `start`.
void DescribeGroupSummary(const ServedModel& served, std::span<const std::string> student_ids,
                          std::span<const std::vector<Response>> attempts,
                          std::span<const std::vector<MasteryRecord>> recorded,
                          std::span<const Norm> course_norms, AsOf start, AsOf at,
                          v1::GetGroupSummaryResponse& reply);

}  // namespace cogd
