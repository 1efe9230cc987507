#include "queries/proficiency.h"

#include <algorithm>
#include <utility>

#include "messages/fields.h"
#include "messages/response_messages.h"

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

StudentDiagnosis::StudentDiagnosis(const ServedModel& served, std::span<const Response> attempts)
    : StudentDiagnosis(std::make_shared<Student>(*served.model, attempts, served.student_options()),
                       {}) {}

StudentDiagnosis::StudentDiagnosis(std::shared_ptr<const Student> student, AsOf at)
    : student_(std::move(student)), at_(at), by_node_(student_->Diagnose(at)) {}

void StudentDiagnosis::Describe(int node, v1::ConceptProficiency& message) {
  if (readiness_.empty()) readiness_ = AssessReadiness(*student_, by_node_, at_);
  cogd::Describe(student_->model().tree, node, by_node_[node], readiness_[node], message);
}

void DescribeStudent(StudentDiagnosis diagnosis, const std::string& student_id,
                     v1::StudentProficiency& student, std::span<const int> nodes) {
  student.set_student_id(student_id);
  student.set_unknown_student(diagnosis.student().answer_count() == 0);
  student.set_untrained_answers(diagnosis.student().counts().untrained());
  for (const int node : nodes) diagnosis.Describe(node, *student.add_concepts());
  if (!nodes.empty()) return;
  const int node_count = diagnosis.student().model().tree.node_count();
  student.mutable_concepts()->Reserve(node_count);
  for (int node = 0; node < node_count; ++node) diagnosis.Describe(node, *student.add_concepts());
}

absl::Status DescribeDiagnosis(const StoredStudent& stored, const SentAnswers& sent,
                               const v1::DiagnoseRequest& request, v1::DiagnoseResponse& reply) {
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  DescribeStudent({stored.At(at, sent), at}, request.student_id(), *reply.mutable_student());
  return absl::OkStatus();
}

}  // namespace cogd
