#pragma once

#include <string>
#include <vector>

#include "cli/report/class_summary.h"
#include "cogd/v1/group.pb.h"
#include "model/student/history.h"

namespace cogd {

// For a teacher: where a class lags, how it has come on, and whom to help with what.
struct GroupReport {
  std::string title;
  ConceptTree tree;
  double mastery_threshold = kDefaultMasteryThreshold;
  v1::GetGroupSummaryResponse summary;  // Under `tree`.
  ClassSummary students;                // Those who have answers.
  AsOf start;                           // Both are empty if the answers have no times.
  AsOf end;
  std::vector<HistoryPoint> trend;  // Each diagnosis has one entry, which is from OverallOf.
};

// The mean and the middle 90% of the students' proficiency over all leaves.
Proficiency OverallOf(const v1::GetGroupSummaryResponse& summary);

std::string ToHtml(const GroupReport& report);

}  // namespace cogd
