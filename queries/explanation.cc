#include "queries/explanation.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "messages/fields.h"
#include "messages/response_messages.h"
#include "model/student/explanation.h"
#include "queries/proficiency.h"

namespace cogd {
namespace {

// The leaf that an exercise tests most, or of equals one under `node`. Empty if it has none.
std::string MainConceptOf(const Model& model, const std::string& exercise_id, int node) {
  Relevance leaves = model.FindExercise(exercise_id).curve.relevance;
  std::erase_if(leaves,
                [&](const auto& part) { return part.dimension == GeneralDimension(model.tree); });
  if (leaves.empty()) return "";
  const auto rank = [&](const ConceptWeight& part) {
    return std::pair(part.weight, std::ranges::count(model.tree.LeavesUnder(node), part.dimension));
  };
  return model.tree.LeafId(std::ranges::max(leaves, {}, rank).dimension);
}

}  // namespace

absl::Status DescribeExplanation(const StoredStudent& stored,
                                 const v1::ExplainProficiencyRequest& request,
                                 v1::ExplainProficiencyResponse& reply) {
  constexpr int kDefaultCount = 5;
  const Model& model = stored.model();
  const int count = request.count() == 0 ? kDefaultCount : request.count();
  ABSL_RETURN_IF_ERROR(CheckRange("count", count, 1, kMaxExplainedAnswers));
  ABSL_ASSIGN_OR_RETURN(const AsOf at, AsOfTime(request));
  ABSL_ASSIGN_OR_RETURN(const int node, NodeNamed(model.tree, request.concept_id()));

  std::vector<Response> attempts = stored.attempts();
  KeepUntil(attempts, at);
  KeepCounted(attempts, stored.options().attempt_policy);
  StudentDiagnosis diagnosis(stored.At(at), at);
  diagnosis.Describe(node, *reply.mutable_proficiency());
  reply.set_prior_proficiency(Student(model).Diagnose()[node].expected);
  std::vector<AnswerEffect> effects = ExplainProficiency(diagnosis.student(), node, at);
  reply.set_answer_count(static_cast<int>(attempts.size()));
  reply.set_examined_count(static_cast<int>(effects.size()));
  effects.resize(std::min(reply.examined_count(), count));
  for (const auto& [place, effect, is_on_concept] : effects) {
    const Response& response = attempts[place];
    v1::AnswerEffect& message = *reply.add_answers();
    message.set_exercise_id(response.exercise);
    message.set_score(response.Fraction());
    if (response.time.is_given) *message.mutable_occurred_at() = ToProto(response.time);
    message.set_effect(effect);
    message.set_on_concept(is_on_concept);
    message.set_concept_id(MainConceptOf(model, response.exercise, node));
  }
  return absl::OkStatus();
}

}  // namespace cogd
