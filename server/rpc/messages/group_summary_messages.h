#pragma once

#include <span>
#include <string>

#include "cogd/v1/group.pb.h"
#include "model/student/group_summary.h"

namespace cogd {

// `student_ids` and `course_norms` are as the summary was made from them.
void DescribeGroupSummary(const GroupSummary& summary, const ConceptTree& tree,
                          std::span<const std::string> student_ids,
                          std::span<const Norm> course_norms, bool has_start,
                          v1::GetGroupSummaryResponse& reply);

}  // namespace cogd
