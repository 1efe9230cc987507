#include "queries/prerequisites.h"

#include "messages/fields.h"

namespace cogd {

v1::PrerequisiteCheck DescribePrerequisite(const Prerequisite& prerequisite,
                                           const PrerequisiteEvidence& evidence) {
  v1::PrerequisiteCheck check;
  check.mutable_prerequisite()->set_concept_id(prerequisite.concept_id);
  check.mutable_prerequisite()->set_prerequisite_id(prerequisite.prerequisite_id);
  check.set_verdict(ToProtoEnum<v1::PrerequisiteCheck::Verdict>(evidence.verdict));
  check.set_student_count(evidence.students);
  if (evidence.students == 0) return check;
  check.set_concept_score(evidence.concept_score);
  check.set_prerequisite_score(evidence.prerequisite_score);
  check.set_correlation(evidence.correlation);
  return check;
}

}  // namespace cogd
