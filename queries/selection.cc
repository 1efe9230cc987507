#include "queries/selection.h"

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "messages/fields.h"
#include "messages/response_messages.h"
#include "messages/scale_messages.h"
#include "model/selection/blueprint.h"
#include "model/selection/new_exercises.h"
#include "model/selection/selection.h"
#include "queries/exams.h"
#include "queries/exercise_basis.h"
#include "queries/proficiency.h"

namespace cogd {
namespace {

constexpr int kMaxCount = 100;
constexpr int kMaxListedExercises = 100'000;
constexpr int kMaxQuotas = 1000;
constexpr int kMaxEnemySets = 10'000;

absl::Status CheckBelowOne(std::string_view field, double value, double floor) {
  if (value > floor && value < 1) return absl::OkStatus();
  return BadField(field, absl::StrCat(value, " is not between ", floor, " and 1"));
}

absl::StatusOr<ExerciseIds> ToIds(std::string_view field,
                                  const google::protobuf::RepeatedPtrField<std::string>& ids) {
  ABSL_RETURN_IF_ERROR(CheckCount(field, ids.size(), kMaxListedExercises));
  ABSL_RETURN_IF_ERROR(CheckIds(field, ids));
  return ExerciseIds(ids.begin(), ids.end());
}

absl::StatusOr<Quota> ToQuota(const v1::Quota& message, const ConceptTree& tree) {
  ABSL_ASSIGN_OR_RETURN(const int node, NodeNamed(tree, message.concept_id()));
  const Quota quota{node, message.min_count(),
                    message.has_max_count() ? message.max_count() : kUnlimited};
  ABSL_RETURN_IF_ERROR(CheckRange("min_count", quota.min, 0, kMaxBatchRows));
  if (quota.max < quota.min) {
    return BadField("max_count", absl::StrCat(quota.max, " is below min_count ", quota.min));
  }
  return quota;
}

absl::Status Read(const v1::SelectionConstraints& message, const ConceptTree& tree,
                  Constraints& constraints) {
  if (message.has_pool()) {
    ABSL_ASSIGN_OR_RETURN(constraints.pool,
                          ToIds("pool.exercise_ids", message.pool().exercise_ids()));
  }
  ABSL_ASSIGN_OR_RETURN(constraints.excluded,
                        ToIds("excluded_exercise_ids", message.excluded_exercise_ids()));
  ABSL_RETURN_IF_ERROR(CheckCount("quotas", message.quotas_size(), kMaxQuotas));
  for (int i = 0; i < message.quotas_size(); ++i) {
    const absl::StatusOr<Quota> quota = ToQuota(message.quotas(i), tree);
    ABSL_RETURN_IF_ERROR(At("quotas", i, quota.status()));
    constraints.quotas.push_back(*quota);
  }
  ABSL_RETURN_IF_ERROR(CheckCount("enemy_sets", message.enemy_sets_size(), kMaxEnemySets));
  int64_t enemies = 0;
  for (int i = 0; i < message.enemy_sets_size(); ++i) {
    const absl::StatusOr<ExerciseIds> set =
        ToIds("exercise_ids", message.enemy_sets(i).exercise_ids());
    ABSL_RETURN_IF_ERROR(At("enemy_sets", i, set.status()));
    enemies += std::ssize(constraints.enemy_sets.emplace_back(*set));
  }
  ABSL_RETURN_IF_ERROR(CheckCount("enemy_sets.exercise_ids", enemies, kMaxListedExercises));
  if (message.draw_from_best() != 0) constraints.draw_from_best = message.draw_from_best();
  constraints.allows_repeats = message.allow_repeats();
  constraints.seed = message.seed();
  constraints.new_exercise_share = message.new_exercise_share();
  ABSL_RETURN_IF_ERROR(CheckShare("new_exercise_share", constraints.new_exercise_share));
  return CheckRange("draw_from_best", constraints.draw_from_best, 1, kMaxCount);
}

absl::Status Read(const v1::StoppingRule& message, StoppingRule& rule) {
  rule.min_length = message.min_length();
  if (message.has_max_length()) rule.max_length = message.max_length();
  ABSL_RETURN_IF_ERROR(CheckRange("min_length", rule.min_length, 0, kUnlimited));
  ABSL_RETURN_IF_ERROR(CheckRange("max_length", rule.max_length, 0, kUnlimited));
  if (rule.max_length < rule.min_length) {
    return BadField("max_length",
                    absl::StrCat(rule.max_length, " is below min_length ", rule.min_length));
  }
  if (message.has_max_interval_width()) {
    ABSL_RETURN_IF_ERROR(CheckBelowOne("max_interval_width", message.max_interval_width(), 0));
    rule.max_interval_width = message.max_interval_width();
  }
  if (message.has_mastery_confidence()) {
    ABSL_RETURN_IF_ERROR(CheckBelowOne("mastery_confidence", message.mastery_confidence(), 0.5));
    rule.mastery_confidence = message.mastery_confidence();
  }
  if (message.has_max_standard_error()) {
    ABSL_RETURN_IF_ERROR(CheckBelowOne("max_standard_error", message.max_standard_error(), 0));
    rule.max_standard_error = message.max_standard_error();
  }
  if (message.has_level_confidence()) {
    ABSL_RETURN_IF_ERROR(CheckBelowOne("level_confidence", message.level_confidence(), 0.5));
    rule.level_confidence = message.level_confidence();
  }
  return absl::OkStatus();
}

// A field that only the goal score has stands for that goal.
absl::Status ReadScoreGoal(const v1::SelectNextExercisesRequest& message, const ServedModel& served,
                           SelectionRequest& request) {
  const v1::StoppingRule& rule = message.stopping();
  const bool has_own_field =
      message.has_cut_score() || rule.has_max_standard_error() || rule.has_level_confidence();
  if (message.goal() != v1::GOAL_SCORE && !has_own_field) return absl::OkStatus();
  if (message.goal() != v1::GOAL_SCORE && message.goal() != v1::GOAL_UNSPECIFIED) {
    return BadField("goal",
                    "must be score for a cut_score, max_standard_error or level_confidence");
  }
  for (const auto& [field, is_set] :
       {std::pair("concept_ids", !message.concept_ids().empty()),
        std::pair("stopping.max_interval_width", rule.has_max_interval_width()),
        std::pair("stopping.mastery_confidence", rule.has_mastery_confidence())}) {
    if (is_set) return BadField(field, "does not apply to the goal score");
  }
  request.goal = Goal::kScore;
  if (served.reporting != nullptr) request.reporting = *served.reporting;
  if (message.has_cut_score()) {
    ABSL_RETURN_IF_ERROR(CheckScaledScore("cut_score", message.cut_score()));
    request.reporting.levels = {{"below"}, {"at or above", message.cut_score()}};
    // The bank's curves are flat far beyond this, and would not tell exercises apart.
    constexpr double kMaxAbility = 8;
    const LinearScale scale = request.reporting.scale;
    request.aimed_ability = scale.Inverse().Outer(message.cut_score());
    if (std::abs(*request.aimed_ability) > kMaxAbility) {
      return BadField("cut_score",
                      absl::StrCat(message.cut_score(),
                                   " is outside the course's scale, "
                                   "which runs from ",
                                   scale.Outer(-kMaxAbility), " to ", scale.Outer(kMaxAbility)));
    }
  }
  if (rule.has_level_confidence() && request.reporting.levels.empty()) {
    return BadField("stopping.level_confidence", "needs a cut_score, or levels in the course");
  }
  return CheckHasBank(*served.model);
}

absl::Status ReadGoal(const v1::SelectNextExercisesRequest& message, const ConceptTree& tree,
                      SelectionRequest& request) {
  if (!v1::Goal_IsValid(message.goal())) return BadField("goal", "is not one that cogd knows");
  if (message.goal() == v1::GOAL_PRACTISE) request.goal = Goal::kPractise;
  if (message.goal() == v1::GOAL_REVIEW) request.goal = Goal::kReview;
  if (message.goal() == v1::GOAL_LEARN) request.goal = Goal::kLearn;
  if (request.goal == Goal::kLearn && message.stopping().has_max_interval_width()) {
    return BadField("stopping.max_interval_width", "does not apply to the goal learn");
  }
  if (message.has_success_rate()) {
    if (IsTest(request.goal)) {
      return BadField("success_rate", "needs the goal practise, review or learn");
    }
    ABSL_RETURN_IF_ERROR(CheckBelowOne("success_rate", message.success_rate(), 0));
    request.success_rate = message.success_rate();
  }
  ABSL_ASSIGN_OR_RETURN(request.nodes, ToNodes(message.concept_ids(), tree));
  return absl::OkStatus();
}

v1::StopReason ToProto(StopReason reason) {
  switch (reason) {
    case StopReason::kPrecision:
      return v1::STOP_REASON_PRECISION;
    case StopReason::kMastery:
      return v1::STOP_REASON_MASTERY;
    case StopReason::kLength:
      return v1::STOP_REASON_LENGTH;
    case StopReason::kEmptyPool:
      return v1::STOP_REASON_EMPTY_POOL;
    case StopReason::kDecision:
      return v1::STOP_REASON_DECISION;
    case StopReason::kNone:
      break;
  }
  return v1::STOP_REASON_UNSPECIFIED;
}

std::string LeafName(const ConceptTree& tree, std::optional<int> leaf) {
  if (!leaf) return "the course as a whole";
  const Concept& node = tree.concepts()[tree.NodeOfLeaf(*leaf)];
  return absl::StrCat("\"", node.name.empty() ? node.id : node.name, "\"");
}

std::string InWords(const Reason& reason, const ConceptTree& tree) {
  const std::string name = LeafName(tree, reason.leaf);
  switch (reason.kind) {
    case Reason::Kind::kInformative:
      return absl::StrCat("It tests ", name, ", and its answer would tell most.");
    case Reason::Kind::kWeak:
      return absl::StrCat("It practises ", name, ", where the student is weak.");
    case Reason::Kind::kReview:
      return absl::StrCat("It reviews ", name, ", which the student once mastered.");
    case Reason::Kind::kReady:
      return absl::StrCat("The student is ready for ", name, ", and has not yet mastered it.");
    case Reason::Kind::kStepBack:
      return absl::StrCat("The student is stuck on ", LeafName(tree, reason.stuck_leaf),
                          ", which needs ", name, ".");
    case Reason::Kind::kNewExercise:
      return "It is new, and needs answers.";
    case Reason::Kind::kBlocked:
      break;
  }
  return absl::StrCat("The student is not ready for ", name,
                      ", but no exercise is left on what it needs.");
}

void Describe(const Reason& reason, const ConceptTree& tree, v1::SelectedExercise& exercise) {
  exercise.set_reason(ToProtoEnum<v1::SelectedExercise::Reason>(reason.kind));
  if (reason.leaf) exercise.set_reason_concept_id(tree.LeafId(*reason.leaf));
  if (reason.stuck_leaf) exercise.set_stuck_concept_id(tree.LeafId(*reason.stuck_leaf));
  exercise.set_explanation(InWords(reason, tree));
}

// The result points into `message`.
absl::StatusOr<SelectionRequest> ToSelectionRequest(const v1::SelectNextExercisesRequest& message,
                                                    const ServedModel& served) {
  const ConceptTree& tree = served.model->tree;
  SelectionRequest request;
  if (message.count() != 0) request.count = message.count();
  ABSL_RETURN_IF_ERROR(CheckRange("count", request.count, 1, kMaxCount));
  ABSL_RETURN_IF_ERROR(ReadScoreGoal(message, served, request));
  ABSL_RETURN_IF_ERROR(ReadGoal(message, tree, request));
  ABSL_RETURN_IF_ERROR(At("constraints", Read(message.constraints(), tree, request.constraints)));
  ABSL_RETURN_IF_ERROR(At("stopping", Read(message.stopping(), request.stopping)));
  ABSL_ASSIGN_OR_RETURN(request.at, AsOfTime(message));
  return request;
}

void DescribeSelection(const Selection& selection, const ConceptTree& tree,
                       v1::SelectNextExercisesResponse& reply) {
  for (const Pick& pick : selection.picks) {
    v1::SelectedExercise& exercise = *reply.add_exercises();
    exercise.set_exercise_id(pick.exercise_id);
    exercise.set_predicted_score(pick.predicted_score);
    exercise.set_expected_gain(pick.expected_gain);
    exercise.set_exercise_basis(BasisOf(*pick.exercise));
    Describe(pick.reason, tree, exercise);
    for (const ConceptWeight& part : pick.exercise->curve.relevance) {
      if (part.dimension == GeneralDimension(tree)) continue;
      v1::MeasuredConcept& measured = *exercise.add_concepts();
      measured.set_concept_id(tree.LeafId(part.dimension));
      measured.set_relevance(part.weight);
    }
  }
  for (const int node : selection.nodes) {
    cogd::Describe(tree, node, selection.diagnosis[node], selection.readiness[node],
                   *reply.add_concepts());
  }
  for (size_t place = 0; place < selection.outcomes.size(); ++place) {
    v1::ConceptOutcome& outcome = *reply.add_outcomes();
    outcome.set_concept_id(tree.concepts()[selection.nodes[place]].id);
    outcome.set_mastery(ToProtoEnum<v1::ConceptOutcome::Mastery>(selection.outcomes[place]));
  }
  reply.set_stop_reason(ToProto(selection.stop_reason));
  reply.set_shortage(selection.shortage);
}

}  // namespace

bool IsTest(const v1::SelectNextExercisesRequest& request) {
  return request.goal() == v1::GOAL_UNSPECIFIED || request.goal() == v1::GOAL_MEASURE ||
         request.goal() == v1::GOAL_SCORE;
}

absl::Status DescribeNextExercises(const ServedModel& served, const CurveTable& curves,
                                   const StoredStudent& stored, SentAnswers sent,
                                   const v1::SelectNextExercisesRequest& request,
                                   v1::SelectNextExercisesResponse& reply,
                                   std::span<const std::string> overexposed) {
  ABSL_ASSIGN_OR_RETURN(SelectionRequest wanted, ToSelectionRequest(request, served));
  wanted.constraints.overexposed.assign(overexposed.begin(), overexposed.end());
  const std::shared_ptr<const Student> student = stored.At(wanted.at, sent);
  wanted.test = std::move(sent.attempts);
  if (!request.constraints().has_new_exercise_share()) {
    // A test that names its model is there to measure.
    wanted.constraints.new_exercise_share = served.new_exercise_share.value_or(
        request.model_version() == 0 && wanted.goal != Goal::kScore ? kDefaultNewExerciseShare : 0);
  }
  try {
    const Selection selection = SelectNext(*student, curves, wanted);
    DescribeSelection(selection, served.model->tree, reply);
    if (selection.score) *reply.mutable_score() = DescribeScore(*selection.score, wanted.reporting);
  } catch (const UnmetConstraints& unmet) {
    return WithReason("UNMET_CONSTRAINTS",
                      absl::FailedPreconditionError(absl::StrCat("constraints: ", unmet.what())));
  }
  return absl::OkStatus();
}

}  // namespace cogd
