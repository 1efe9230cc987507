#include "queries/group_summary.h"

#include "messages/response_messages.h"
#include "model/student/group_summary.h"
#include "queries/proficiency.h"

namespace cogd {
namespace {

void DescribeTopic(const GroupSummary::Topic& topic, const Norm& course,
                   v1::GroupConcept& message) {
  message.set_student_count(static_cast<int>(topic.norm.students));
  if (topic.norm.students > 0) message.set_proficiency(topic.norm.mean);
  if (topic.changed > 0) message.set_change(topic.change);
  if (course.students > 0) message.set_course_proficiency(course.mean);
  message.set_lags(topic.lags);
  message.set_mastered_count(topic.mastered);
  message.set_blocked_count(topic.blocked);
}

void DescribeMember(const GroupSummary::Member& student, const ConceptTree& tree,
                    v1::GroupStudent& message) {
  message.set_answer_count(student.answers);
  message.set_proficiency(student.proficiency);
  if (student.change) message.set_change(*student.change);
  message.set_new_student(student.is_new);
  message.set_mastered_count(student.mastered);
  for (const auto& [node, proficiency, readiness] : student.needs) {
    cogd::Describe(tree, node, proficiency, readiness, *message.add_needs());
  }
  if (student.last_answer) {
    *message.mutable_last_answer_time() = cogd::ToProto(ResponseTime::Given(*student.last_answer));
  }
}

}  // namespace

void DescribeGroupSummary(const ServedModel& served, std::span<const std::string> student_ids,
                          std::span<const std::vector<Response>> attempts,
                          std::span<const std::vector<MasteryRecord>> recorded,
                          std::span<const Norm> course_norms, AsOf start, AsOf at,
                          v1::GetGroupSummaryResponse& reply) {
  const ConceptTree& tree = served.model->tree;
  const GroupSummary summary =
      SummariseGroup(*served.model, attempts, course_norms,
                     {served.attempt_policy, served.mastery_threshold, start, at, recorded});
  for (int node = 0; node < tree.node_count(); ++node) {
    v1::GroupConcept& message = *reply.add_concepts();
    message.set_concept_id(tree.concepts()[node].id);
    DescribeTopic(summary.topics[node], course_norms[node], message);
  }
  for (const int node : summary.lagging_nodes) {
    reply.add_lagging_concept_ids(tree.concepts()[node].id);
  }
  for (size_t student = 0; student < student_ids.size(); ++student) {
    v1::GroupStudent& message = *reply.add_students();
    message.set_student_id(student_ids[student]);
    DescribeMember(summary.students[student], tree, message);
  }
  for (const auto& [node, students] : summary.small_groups) {
    v1::SmallGroup& message = *reply.add_small_groups();
    message.set_concept_id(tree.concepts()[node].id);
    for (const int student : students) message.add_student_ids(student_ids[student]);
  }
}

}  // namespace cogd
