#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cogd/v1/exam.pb.h"
#include "model/student/overall_score.h"

namespace cogd {

// FAILED_PRECONDITION unless an exercise of the model has parameters.
absl::Status CheckHasBank(const Model& model);

v1::OverallScore DescribeScore(const OverallScore& score, const ReportingScale& reporting);

void DescribePrecision(const Model& model, v1::GetPrecisionResponse& reply);

// The numbers of the exercises that have options, in the order of ListOptions.
std::vector<int> ExercisesWithOptions(const Model& model, bool flagged_only);
v1::ExerciseOptions DescribeOptions(const Model& model, int exercise);

struct NamedGroup {
  std::string id;
  std::vector<std::string> student_ids;  // Sorted.
};

absl::Status CheckComparable(const NamedGroup& reference, const NamedGroup& focal);
// `scores` has a row of AnswersInBank for each student of one group, and then of the other.
void DescribeBias(const Model& model, const NamedGroup& reference, const NamedGroup& focal,
                  const SparseRows& scores, v1::MeasureBiasResponse& reply);

}  // namespace cogd
