#include "model/selection/selection.h"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "model/course/cancellation.h"
#include "model/selection/bank.h"
#include "model/selection/blueprint.h"
#include "model/selection/candidates.h"
#include "model/selection/draw.h"
#include "model/selection/information_gain.h"
#include "model/selection/learning_merits.h"
#include "model/selection/learning_plan.h"
#include "model/selection/practice.h"
#include "model/selection/score_gain.h"
#include "model/selection/stopping.h"

namespace cogd {
namespace {

// For where a repeat is no new evidence.
void ZeroRepeats(Eigen::ArrayXf& gains, const Candidates& candidates) {
  const std::vector<int>& numbers = candidates.numbers();
  int place = 0;
  for (const Repeat& repeat : candidates.repeats()) {
    while (place < gains.size() && numbers[place] < repeat.exercise) ++place;
    if (place < gains.size() && numbers[place] == repeat.exercise) gains(place) = 0;
  }
}

// The nodes that the selected exercises must be on. For measuring there are none, which allows any
// exercise. For review they are the chosen leaves that the student once mastered.
std::vector<int> TopicsOf(const Student& student, const SelectionRequest& request,
                          const std::optional<LearningPlan>& plan) {
  if (IsTest(request.goal)) return {};
  if (request.goal == Goal::kPractise) return request.nodes;
  if (plan) return plan->nodes();
  const ConceptTree& tree = student.model().tree;
  std::vector<bool> is_chosen(tree.node_count(), request.nodes.empty());
  for (const int node : request.nodes) is_chosen[node] = true;
  std::vector<int> topics;
  for (const int mastered : student.MasteredNodes()) {
    if (std::ranges::any_of(tree.PathTo(mastered),
                            [&](int node) -> bool { return is_chosen[node]; })) {
      topics.push_back(mastered);
    }
  }
  return topics;
}

// For the goals that follow no plan. Of an exercise's concepts, it is about the weakest.
Reason ReasonFor(const Bank& bank, int exercise, Goal goal,
                 std::span<const Proficiency> diagnosis) {
  Reason reason{IsTest(goal) ? Reason::Kind::kInformative : Reason::Kind::kWeak};
  if (goal == Goal::kReview) reason.kind = Reason::Kind::kReview;
  const auto proficiency = [&](int leaf) {
    return diagnosis[bank.tree().NodeOfLeaf(leaf)].expected;
  };
  bank.ForEachLeaf(exercise, [&](int leaf) {
    if (!reason.leaf || proficiency(leaf) < proficiency(*reason.leaf)) reason.leaf = leaf;
  });
  return reason;
}

// One call of SelectNext.
class Selector {
 public:
  Selector(const Student& student, const CurveTable& curves, const SelectionRequest& request)
      : student_(student),
        request_(&request),
        bank_(student.model(), curves),
        test_(bank_.AddAll(request.test)) {
    selection_.nodes = request.nodes.empty() ? bank_.tree().leaf_nodes() : request.nodes;
    selection_.diagnosis = student_.Diagnose(request.at);
    const bool is_learning = request.goal == Goal::kLearn;
    selection_.tree = &student_.model().tree;
    selection_.readiness =
        AssessReadiness(student_, selection_.diagnosis, request.at,
                        is_learning ? request.stopping.mastery_confidence : std::nullopt);
    if (is_learning) {
      plan_.emplace(student_, selection_.diagnosis, selection_.readiness, request);
    }
    if (request.goal == Goal::kScore) {
      const Model& model = student_.model();
      selection_.score =
          ScoreOverall(model, AnswersInBank(model, request.test, student_.options().attempt_policy),
                       request.reporting);
    }
  }

  Selection Run() && {
    const SelectionRequest& request = *request_;
    const std::vector<int> topics = TopicsOf(student_, request, plan_);
    Candidates candidates(bank_, request, test_, student_, topics);
    Blueprint blueprint(bank_, request.constraints, test_);
    selection_.stop_reason =
        ReasonToStop(selection_, request, length(), blueprint.HasUnmetMinimum());
    if (selection_.stop_reason == StopReason::kNone) {
      if (request.goal == Goal::kReview && topics.empty()) {
        selection_.shortage =
            "nothing to review, because the student has not yet mastered any of the chosen "
            "concepts";
      } else if (selection_.score) {
        PickForScore(selection_.score->ability, candidates, blueprint);
      } else {
        PickAll(topics, candidates, blueprint);
      }
      if (!selection_.picks.empty()) return std::move(selection_);
      selection_.stop_reason = StopReason::kEmptyPool;
    }
    for (const int node : selection_.nodes) {
      selection_.outcomes.push_back(MasteryFound(selection_, request, node));
    }
    return std::move(selection_);
  }

 private:
  struct Choice {
    int place;  // Among the candidates.
    Reason reason;
  };

  int length() const { return static_cast<int>(test_.size()); }

  // Where ability changes, a student remembers an exercise, and does better at it than at a new
  // one.
  bool RemembersExercises() const { return !student_.model().dynamics.IsStill(); }

  double ChanceOfRepeat(int exercise) {
    const auto [known, is_new] = repeat_chances_.try_emplace(exercise);
    if (is_new) known->second = student_.ExpectedScore(bank_.Id(exercise), request_->at);
    return known->second;
  }

  LearningMerits MeritsForLearning(const Candidates& candidates, const Practice& practice,
                                   const Eigen::ArrayXf& kappa) {
    LearningMerits::MissOfRepeat miss_of_repeat;
    if (RemembersExercises()) {
      miss_of_repeat = [&](int exercise) { return practice.Miss(ChanceOfRepeat(exercise)); };
    }
    return {bank_, candidates, practice.Misses(candidates.numbers(), kappa),
            std::move(miss_of_repeat), selection_.readiness};
  }

  std::optional<Choice> ChooseByMerit(const Eigen::ArrayXf& merits, std::span<const int> candidates,
                                      Blueprint& blueprint, Position position) const {
    const std::optional<Drawn> drawn =
        DrawNext(merits, candidates, bank_, blueprint, *request_, position);
    if (!drawn) return std::nullopt;
    Reason reason =
        ReasonFor(bank_, candidates[drawn->place], request_->goal, selection_.diagnosis);
    if (drawn->is_new_exercise) reason.kind = Reason::Kind::kNewExercise;
    return Choice{drawn->place, reason};
  }

  // Takes the first step of the plan that the constraints leave an exercise for.
  std::optional<Choice> ChooseByPlan(const LearningPlan& plan, const LearningMerits& merits,
                                     std::span<const int> candidates, Blueprint& blueprint,
                                     Position position) const {
    const bool must_go_on =
        blueprint.HasUnmetMinimum() || position.in_test < request_->stopping.min_length;
    // A shorter set is better than one that is filled up with what the student is not ready for.
    const bool has_unblocked_pick =
        !selection_.picks.empty() && selection_.picks.front().reason.kind != Reason::Kind::kBlocked;
    for (const Reason& step : plan.Steps(must_go_on)) {
      ThrowIfCancelled();
      if (!step.leaf || !merits.HasExercises(*step.leaf)) continue;
      if (step.kind == Reason::Kind::kBlocked && has_unblocked_pick && !must_go_on) continue;
      const std::optional<Drawn> drawn =
          DrawNext(merits.On(*step.leaf), candidates, bank_, blueprint, *request_, position);
      if (drawn) return Choice{drawn->place, step};
    }
    return std::nullopt;
  }

  Position PositionOf(int picked) const {
    return {length() + picked, static_cast<int64_t>(student_.answer_count()) + picked,
            student_.trail().Mix(request_->constraints.seed)};
  }

  // Returns its exercise.
  int AddPick(const Choice& choice, double gain, const Candidates& candidates) {
    const int exercise = candidates.numbers()[choice.place];
    selection_.picks.push_back({bank_.Id(exercise), &bank_[exercise],
                                student_.ExpectedScore(bank_.Id(exercise), request_->at), gain,
                                choice.reason});
    return exercise;
  }

  void PickForScore(Gaussian ability, Candidates& candidates, Blueprint& blueprint) {
    const int slots = request_->stopping.max_length - length();
    blueprint.Start(candidates.numbers(), slots);
    for (int picked = 0; picked < std::min(request_->count, slots); ++picked) {
      ThrowIfCancelled();
      const Eigen::ArrayXf gains =
          ScoreGains(bank_, candidates.numbers(), ability, request_->aimed_ability);
      const std::optional<Choice> choice =
          ChooseByMerit(gains, candidates.numbers(), blueprint, PositionOf(picked));
      if (!choice) {
        selection_.shortage = candidates.ExplainShortage(blueprint);
        return;
      }
      blueprint.Take(AddPick(*choice, gains(choice->place), candidates));
      candidates.Remove(choice->place);
      ability.variance *= 1 - gains(choice->place);
    }
  }

  void PickAll(std::span<const int> topics, Candidates& candidates, Blueprint& blueprint) {
    const SelectionRequest& request = *request_;
    const std::vector<int>& numbers = candidates.numbers();
    const int slots = request.stopping.max_length - length();
    blueprint.Start(numbers, slots);
    const std::vector<int> unsettled = Unsettled(selection_, request);
    InformationGain information_gain(bank_, student_.BeliefAt(request.at), selection_.diagnosis,
                                     unsettled.empty() ? selection_.nodes : unsettled, numbers);
    Practice practice(bank_, student_.MeanWithStyles(request.at), selection_.diagnosis,
                      topics.empty() ? selection_.nodes : topics, request.success_rate);
    if (RemembersExercises() && request.goal != Goal::kMeasure && !plan_) {
      for (const Repeat& repeat : candidates.repeats()) {
        practice.SetChance(repeat.exercise, ChanceOfRepeat(repeat.exercise));
      }
    }
    for (int picked = 0, wanted = std::min(request.count, slots); picked < wanted; ++picked) {
      ThrowIfCancelled();
      InformationGain::Forecast forecast = information_gain.Forecasts();
      if (!RepeatsCount(student_)) ZeroRepeats(forecast.gain, candidates);
      const Position position = PositionOf(picked);
      const std::optional<Choice> choice =
          plan_ ? ChooseByPlan(*plan_, MeritsForLearning(candidates, practice, forecast.kappa),
                               numbers, blueprint, position)
                : ChooseByMerit(request.goal == Goal::kMeasure
                                    ? forecast.gain
                                    : practice.Merits(numbers, forecast.kappa),
                                numbers, blueprint, position);
      if (!choice) {
        selection_.shortage = candidates.ExplainShortage(blueprint);
        return;
      }
      const double gain = forecast.gain(choice->place);
      const int exercise = AddPick(*choice, gain, candidates);
      if (picked + 1 == wanted) return;
      candidates.Remove(choice->place);
      blueprint.Take(exercise);
      practice.Expect(exercise);
      if (plan_) plan_->Expect(choice->reason);
      information_gain.Remove(choice->place);
      if (gain > 0) information_gain.Expect(exercise);
    }
  }

  const Student& student_;
  const SelectionRequest* request_;
  Bank bank_;
  std::vector<int> test_;  // Numbers in the bank.
  std::unordered_map<int, double> repeat_chances_;
  std::optional<LearningPlan> plan_;  // For the goal of learning.
  Selection selection_;
};

}  // namespace

Selection SelectNext(const Student& student, const CurveTable& curves,
                     const SelectionRequest& request) {
  return Selector(student, curves, request).Run();
}

}  // namespace cogd
