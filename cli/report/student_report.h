#pragma once

#include <span>
#include <string>
#include <vector>

#include "cogd/v1/diagnosis.pb.h"
#include "model/student/history.h"

namespace cogd {

// For a teacher: what one student knows, why we think so, and what to do next.
struct StudentReport {
  std::string title;
  ConceptTree tree;
  double mastery_threshold = kDefaultMasteryThreshold;
  v1::StudentProficiency student;  // Under `tree`.
  std::vector<int> traced_nodes;
  std::vector<HistoryPoint> history;  // Each diagnosis has an entry for each of `traced_nodes`.
  v1::SelectNextExercisesResponse next;
  v1::GetMasteredConceptsResponse mastered;
  std::vector<v1::ExplainProficiencyResponse> reasons;
};

std::vector<Proficiency> ToDiagnosis(
    const google::protobuf::RepeatedPtrField<v1::ConceptProficiency>& entries);

// Chooses the leaves whose history is drawn: the few on which the student has most answers.
std::vector<int> NodesToTrace(const ConceptTree& tree, std::span<const Proficiency> student);

std::string ToHtml(const StudentReport& report);

}  // namespace cogd
