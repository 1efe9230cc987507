#include "server/rpc/proficiency_messages.h"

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

void DescribeStudent(const Evidence& evidence, const std::string& student_id,
                     std::vector<Response> attempts, AsOf at, v1::StudentProficiency& student) {
  const Model& model = *evidence.model;
  const std::vector<Observation> observations =
      Observe(model, std::move(attempts), evidence.settings().attempt_policy, at);
  student.set_student_id(student_id);
  student.set_unknown_student(observations.empty());
  student.set_untrained_answers(
      static_cast<int>(std::ranges::count(observations, false, &Observation::is_trained)));
  const std::vector<Proficiency> diagnosis =
      Diagnose(model, observations, evidence.settings().mastery_threshold, at);
  student.mutable_concepts()->Reserve(model.tree.node_count());
  for (int node = 0; node < model.tree.node_count(); ++node) {
    Describe(model.tree.concepts()[node].id, diagnosis[node], *student.add_concepts());
  }
}

}  // namespace cogd
