#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/student/readiness.h"
#include "server/rpc/messages/evidence.h"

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

// A diagnosis together with its concepts' states.
class Standing {
 public:
  // `evidence` must outlive this.
  Standing(const Evidence& evidence, std::span<const Observation> observations, AsOf at);

  const Proficiency& operator[](int node) const { return diagnosis_[node]; }
  void Describe(int node, v1::ConceptProficiency& message) const {
    cogd::Describe(*tree_, node, diagnosis_[node], readiness_[node], message);
  }

 private:
  const ConceptTree* tree_;
  std::vector<Proficiency> diagnosis_;
  std::vector<Readiness> readiness_;
};

// Diagnoses a student as of `at`, from `attempts` that come earliest first. Without `nodes`, it
// describes all concepts.
void DescribeStudent(const Evidence& evidence, const std::string& student_id,
                     std::vector<Response> attempts, AsOf at, v1::StudentProficiency& student,
                     std::span<const int> nodes = {});

}  // namespace cogd
