#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/student/readiness.h"
#include "model/student/stored_student.h"
#include "queries/served_model.h"

namespace cogd {

// The most entries of proficiency on a page, which keeps it under the 4 MB that clients accept by
// default.
inline constexpr int kMaxPageEntries = 10'000;

// Returns the nodes that a request's `concept_ids` name, each once and in the request's order.
absl::StatusOr<std::vector<int>> ToNodes(
    const google::protobuf::RepeatedPtrField<std::string>& concept_ids, const ConceptTree& tree);

void Describe(const std::string& concept_id, const Proficiency& proficiency,
              v1::ConceptProficiency& message);

void Describe(const ConceptTree& tree, int node, const Proficiency& proficiency,
              const Readiness& readiness, v1::ConceptProficiency& message);

// One student's proficiency at one time.
class StudentDiagnosis {
 public:
  // The model must outlive this.
  StudentDiagnosis(const ServedModel& served, std::span<const Response> attempts);
  // The student must have no answer after `at`.
  StudentDiagnosis(std::shared_ptr<const Student> student, AsOf at);

  const Student& student() const { return *student_; }
  const std::vector<Proficiency>& by_node() const { return by_node_; }
  // Also gives the concept's state. The first call assesses all states.
  void Describe(int node, v1::ConceptProficiency& message);

 private:
  std::shared_ptr<const Student> student_;
  AsOf at_;
  std::vector<Proficiency> by_node_;
  std::vector<Readiness> readiness_;
};

// Without `nodes`, it describes all concepts.
void DescribeStudent(StudentDiagnosis diagnosis, const std::string& student_id,
                     v1::StudentProficiency& student, std::span<const int> nodes = {});

absl::Status DescribeDiagnosis(const StoredStudent& stored, const SentAnswers& sent,
                               const v1::DiagnoseRequest& request, v1::DiagnoseResponse& reply);

}  // namespace cogd
