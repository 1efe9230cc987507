#include "queries/proficiency.h"

#include <algorithm>
#include <utility>

#include "messages/fields.h"
#include "messages/response_messages.h"
#include "model/course/merge_attempts.h"

namespace cogd {

absl::StatusOr<std::vector<int>> ToNodes(
    const google::protobuf::RepeatedPtrField<std::string>& concept_ids, const ConceptTree& tree) {
  std::vector<int> nodes;
  for (int i = 0; i < concept_ids.size(); ++i) {
    const absl::StatusOr<int> node = NodeNamed(tree, concept_ids[i]);
    ABSL_RETURN_IF_ERROR(At("concept_ids", i, node.status()));
    if (std::ranges::count(nodes, *node) == 0) nodes.push_back(*node);
  }
  return nodes;
}

void Describe(const std::string& concept_id, const Proficiency& proficiency,
              v1::ConceptProficiency& message) {
  message.set_concept_id(concept_id);
  message.set_proficiency(proficiency.expected);
  message.set_lower(proficiency.lower);
  message.set_upper(proficiency.upper);
  message.set_mastery_probability(proficiency.mastery_probability);
  message.set_answers(proficiency.answers);
}

void Describe(const ConceptTree& tree, int node, const Proficiency& proficiency,
              const Readiness& readiness, v1::ConceptProficiency& message) {
  Describe(tree.concepts()[node].id, proficiency, message);
  message.set_state(ToProtoEnum<v1::ConceptState>(readiness.state));
  for (const int blocker : readiness.blockers) {
    message.add_blocking_concept_ids(tree.concepts()[blocker].id);
  }
}

StudentDiagnosis::StudentDiagnosis(const ServedModel& served, std::span<const Response> attempts,
                                   AsOf at)
    : student_(*served.model, attempts, served.student_options(), at),
      at_(at),
      by_node_(student_.Diagnose(at)) {}

void StudentDiagnosis::Describe(int node, v1::ConceptProficiency& message) {
  if (readiness_.empty()) readiness_ = AssessReadiness(student_, by_node_, at_);
  cogd::Describe(student_.model().tree, node, by_node_[node], readiness_[node], message);
}

void DescribeStudent(const ServedModel& served, const std::string& student_id,
                     std::span<const Response> attempts, AsOf at, v1::StudentProficiency& student,
                     std::span<const int> nodes) {
  StudentDiagnosis diagnosis(served, attempts, at);
  student.set_student_id(student_id);
  student.set_unknown_student(diagnosis.student().observations().empty());
  student.set_untrained_answers(static_cast<int>(
      std::ranges::count(diagnosis.student().observations(), false, &Observation::is_trained)));
  for (const int node : nodes) diagnosis.Describe(node, *student.add_concepts());
  if (!nodes.empty()) return;
  const int node_count = served.model->tree.node_count();
  student.mutable_concepts()->Reserve(node_count);
  for (int node = 0; node < node_count; ++node) diagnosis.Describe(node, *student.add_concepts());
}

absl::Status DescribeDiagnosis(const ServedModel& served, std::vector<Response> stored,
                               const SentAnswers& sent, const v1::DiagnoseRequest& request,
                               v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  const std::vector<Response> attempts = MergeAttempts(
      std::move(stored), sent.attempts, served.attempt_policy, at, sent.have_event_ids);
  DescribeStudent(served, request.student_id(), attempts, at, *reply.mutable_student());
  return absl::OkStatus();
}

}  // namespace cogd
