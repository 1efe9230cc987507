#include "server/rpc/messages/proficiency_messages.h"

#include <algorithm>
#include <utility>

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

Standing::Standing(const Evidence& evidence, std::span<const Observation> observations, AsOf at)
    : tree_(&evidence.model->tree),
      diagnosis_(
          Diagnose(*evidence.model, observations, evidence.settings().mastery_threshold, at)),
      readiness_(AssessReadiness(*evidence.model, observations, diagnosis_,
                                 evidence.settings().mastery_threshold, at)) {}

void DescribeStudent(const Evidence& evidence, const std::string& student_id,
                     std::vector<Response> attempts, AsOf at, v1::StudentProficiency& student,
                     std::span<const int> nodes) {
  const Model& model = *evidence.model;
  const std::vector<Observation> observations =
      Observe(model, std::move(attempts), evidence.settings().attempt_policy, at);
  student.set_student_id(student_id);
  student.set_unknown_student(observations.empty());
  student.set_untrained_answers(
      static_cast<int>(std::ranges::count(observations, false, &Observation::is_trained)));
  const Standing standing(evidence, observations, at);
  for (const int node : nodes) standing.Describe(node, *student.add_concepts());
  if (!nodes.empty()) return;
  student.mutable_concepts()->Reserve(model.tree.node_count());
  for (int node = 0; node < model.tree.node_count(); ++node) {
    standing.Describe(node, *student.add_concepts());
  }
}

}  // namespace cogd
