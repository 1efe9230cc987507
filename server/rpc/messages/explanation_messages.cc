#include "server/rpc/messages/explanation_messages.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/student/explanation.h"
#include "server/rpc/messages/proficiency_messages.h"
#include "server/rpc/messages/response_messages.h"

namespace cogd {

absl::Status DescribeExplanation(Evidence evidence, const v1::ExplainProficiencyRequest& request,
                                 v1::ExplainProficiencyResponse& reply) {
  constexpr int kDefaultCount = 5;
  const Model& model = *evidence.model;
  const storage::CourseSettings& settings = evidence.settings();
  const int count = request.count() == 0 ? kDefaultCount : request.count();
  ABSL_RETURN_IF_ERROR(CheckRange("count", count, 1, kMaxExplainedAnswers));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const int node, NodeNamed(model.tree, request.concept_id()));

  std::vector<Response> counted = std::move(evidence.stored.by_student.front());
  KeepUntil(counted, at);
  KeepCounted(counted, settings.attempt_policy);
  const std::vector<Observation> observations = Observe(model, counted, AttemptPolicy::kAll);
  Standing(evidence, observations, at).Describe(node, *reply.mutable_proficiency());
  reply.set_prior_proficiency(Diagnose(model, {}, settings.mastery_threshold)[node].expected);
  std::vector<AnswerEffect> effects = ExplainProficiency(model, observations, node, at);
  reply.set_answer_count(static_cast<int>(counted.size()));
  reply.set_examined_count(static_cast<int>(effects.size()));
  effects.resize(std::min(reply.examined_count(), count));
  for (const auto& [place, effect, is_on_concept] : effects) {
    const Response& response = counted[place];
    v1::AnswerEffect& message = *reply.add_answers();
    message.set_exercise_id(response.exercise);
    message.set_score(response.Fraction());
    if (response.time.is_given) *message.mutable_occurred_at() = ToProto(response.time);
    message.set_effect(effect);
    message.set_on_concept(is_on_concept);
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

}  // namespace cogd
