#include "model/gate/gate.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <future>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/evaluation/figures.h"
#include "model/gate/plain_irt.h"
#include "model/student/student.h"

namespace cogd {
namespace {

// A model's log loss beside a rival's, on the same answers.
class Comparison {
 public:
  void AddStudent(std::span<const Response> answers, std::span<const double> by_model,
                  std::span<const double> by_rival) {
    StudentGap& student = students_.emplace_back(0, std::ssize(answers));
    for (size_t i = 0; i < answers.size(); ++i) {
      const double loss = LogLoss(answers[i].Fraction(), by_model[i]);
      loss_.Add(loss);
      student.sum += gaps_.emplace_back(loss - LogLoss(answers[i].Fraction(), by_rival[i]));
    }
  }

  double RivalLoss() const { return loss_.value() - SpreadOf(gaps_).mean; }

  // With plain IRT as the rival.
  std::optional<Quality> MeasuredQuality() const {
    if (gaps_.empty()) return std::nullopt;
    return Quality{std::ssize(gaps_), loss_.value(), RivalLoss()};
  }

  // Empty unless the model is clearly worse. `what` names the answers.
  std::string Rejection(const GateOptions& options, std::string_view rival,
                        std::string_view what) const {
    const Spread gap = SpreadOf(gaps_);
    // Too few answers give NaN, and so no rejection.
    const bool is_worse =
        gap.mean > options.min_gap && gap.mean > options.standard_errors * StandardError(gap);
    if (!is_worse) return "";
    return std::format("it predicts worse than {}: log loss {:.4f} against {:.4f} on {} {}", rival,
                       loss_.value(), RivalLoss(), gaps_.size(), what);
  }

 private:
  struct StudentGap {
    double sum;
    int64_t answers;
  };

  // One student's gaps are alike, so the spread between students counts if it is the larger.
  double StandardError(Spread gap) const {
    const auto count = static_cast<double>(gaps_.size());
    double squares = 0;
    for (const auto& [sum, answers] : students_) {
      squares += std::pow(sum - gap.mean * static_cast<double>(answers), 2);
    }
    return std::max(gap.deviation / std::sqrt(count), std::sqrt(squares) / count);
  }

  Mean loss_;
  std::vector<double> gaps_;
  std::vector<StudentGap> students_;
};

void CompareAtRandom(const Model& model, const PlainIrt& irt, const Holdout& holdout,
                     Comparison& comparison) {
  for (int student = 0; student < std::ssize(holdout.held_out); ++student) {
    if (holdout.held_out[student].empty()) continue;
    // A data set has only the responses that count, so no policy need be applied again.
    const Student known(model, holdout.training.ResponsesOf(student));
    std::vector<double> by_model;
    std::vector<double> by_irt;
    for (const Response& answer : holdout.held_out[student]) {
      by_model.push_back(known.ExpectedScore(answer.exercise));
      by_irt.push_back(
          irt.ExpectedScore(student, holdout.training.exercises.Find(answer.exercise)));
    }
    comparison.AddStudent(holdout.held_out[student], by_model, by_irt);
  }
}

// By history, the places of the answers to judge. Where ability stands still, each prediction costs
// as much as a diagnosis, so they are spaced evenly to bound the work.
std::vector<std::vector<size_t>> JudgedPlaces(const Holdout& holdout, bool is_any_still,
                                              const GateOptions& options) {
  size_t count = 0;
  for (const auto& [answers, known] : holdout.histories) count += answers.size() - known;
  std::vector<std::vector<size_t>> places;
  std::mt19937 random(count);
  for (const auto& [answers, known] : holdout.histories) {
    const size_t work = count * (answers.size() + known) / 2;  // If all were as long as this one.
    const size_t stride = is_any_still ? 1 + std::max(count / options.max_still_predictions,
                                                      work / options.max_still_work)
                                       : 1;
    places.emplace_back();
    for (size_t place = known + random() % stride; place < answers.size(); place += stride) {
      places.back().push_back(place);
    }
  }
  return places;
}

template <typename T>
std::vector<T> Picked(const std::vector<T>& all, std::span<const size_t> places) {
  std::vector<T> some;
  some.reserve(places.size());
  for (const size_t place : places) some.push_back(all[place]);
  return some;
}

// By history, a prediction for each judged answer from those before it.
using Forecasts = std::vector<std::vector<double>>;

// The judged answers of the histories, and what a model must match on them.
struct Baselines {
  Baselines(const Holdout& holdout, const Model* active, bool is_still, const GateOptions& options)
      : irt(holdout.training) {
    if (holdout.kind != HoldoutKind::kUnseen) active = nullptr;
    places = JudgedPlaces(holdout, is_still || (active != nullptr && active->dynamics.IsStill()),
                          options);
    for (size_t i = 0; i < places.size(); ++i) {
      const std::vector<Response>& all = holdout.histories[i].answers;
      answers.push_back(Picked(all, places[i]));
      by_irt.push_back(Picked(irt.PredictForward(all, holdout.training.exercises), places[i]));
    }
    by_active = std::async(std::launch::async, [this, active, &holdout] {
      return active != nullptr ? ForecastsOf(*active, holdout) : Forecasts();
    });
  }

  Forecasts ForecastsOf(const Model& model, const Holdout& holdout) const {
    Forecasts forecasts(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      const std::vector<Response>& all = holdout.histories[i].answers;
      Student student(model);
      for (const size_t place : places[i]) {
        while (student.observations().size() < place)
          student.Take(all[student.observations().size()]);
        forecasts[i].push_back(student.ExpectedScore(Observe(model, all[place])));
      }
    }
    return forecasts;
  }

  void Compare(const Forecasts& own, const Forecasts& rival, Comparison& comparison) const {
    for (size_t i = 0; i < rival.size(); ++i) comparison.AddStudent(answers[i], own[i], rival[i]);
  }

  PlainIrt irt;
  std::vector<std::vector<size_t>> places;
  std::vector<std::vector<Response>> answers;
  Forecasts by_irt;
  // Empty unless the active model has not seen the held-out answers.
  std::shared_future<Forecasts> by_active;
};

// One model's comparisons with its baselines, or those of the models of all folds together.
class Scorecard {
 public:
  void Add(const Model& model, const Baselines& baselines, const Holdout& holdout) {
    const Forecasts forecasts = baselines.ForecastsOf(model, holdout);
    baselines.Compare(forecasts, baselines.by_irt, forward_);
    baselines.Compare(forecasts, baselines.by_active.get(), with_active_);
    // A model with dynamics would predict an answer from what came after it.
    if (model.dynamics.IsStill()) CompareAtRandom(model, baselines.irt, holdout, at_random_);
  }

  GateResult Judge(HoldoutKind kind, GateOptions options) const {
    std::optional<Quality> quality = forward_.MeasuredQuality();
    if (quality && with_active_.MeasuredQuality()) {
      quality->active_log_loss = with_active_.RivalLoss();
    }
    if (quality && kind == HoldoutKind::kFolds) {
      options.min_gap =
          std::max(options.min_gap,
                   options.min_gap_in_folds / std::sqrt(static_cast<double>(quality->answers)));
    }
    if (const std::optional<Quality> at_random = at_random_.MeasuredQuality()) quality = at_random;
    const std::string_view what =
        kind == HoldoutKind::kUnseen ? "new answers" : "answers of new students";
    std::string rejection = at_random_.Rejection(options, "plain IRT", "answers");
    if (rejection.empty()) rejection = forward_.Rejection(options, "plain IRT", what);
    if (rejection.empty()) rejection = with_active_.Rejection(options, "the active model", what);
    return {std::move(rejection), quality};
  }

 private:
  Comparison forward_;
  Comparison with_active_;
  Comparison at_random_;
};

// Whether no concept's proficiency varies between students, although their results do.
bool HasCollapsed(const Model& model, const PlainIrt& irt, const DataSet& data,
                  const GateOptions& options) {
  std::vector<double> by_irt;
  std::vector<std::vector<double>> by_node(model.tree.node_count());
  // IRT has seen first attempts, and students who differ in those may be alike in their means.
  const AttemptPolicy policy =
      model.dynamics.IsStill() ? AttemptPolicy::kFirst : AttemptPolicy::kAll;
  const int stride = 1 + data.students.size() / options.max_diagnoses;
  for (int student = 0; student < data.students.size(); student += stride) {
    by_irt.push_back(irt.ExpectedScore(student, std::nullopt));
    const std::vector<Proficiency> diagnosis =
        Student(model, data.ResponsesOf(student), {policy}).Diagnose();
    for (size_t node = 0; node < by_node.size(); ++node) {
      by_node[node].push_back(diagnosis[node].expected);
    }
  }
  const double expected = SpreadOf(by_irt).deviation;
  return expected > options.negligible_spread &&
         std::ranges::none_of(by_node, [&](const auto& values) {
           return SpreadOf(values).deviation >= options.min_spread_share * expected;
         });
}

}  // namespace

GateResult RunGate(const Model& candidate, std::span<const Trial> trials, const Model* active,
                   const GateOptions& options) {
  if (!candidate.IsFinite()) return {"a parameter is not finite"};
  // A model of exercise records alone has no answers to be judged on.
  if (trials.empty()) return {};
  Scorecard of_trials;
  Scorecard of_candidate;
  bool has_collapsed = true;
  for (const Trial& trial : trials) {
    const Holdout& holdout = trial.holdout;
    const std::optional<Model>& model = trial.model;
    const bool is_still = candidate.dynamics.IsStill() || (model && model->dynamics.IsStill());
    const Baselines baselines(holdout, active, is_still, options);
    // The three models are judged side by side.
    std::future<void> judged = std::async(std::launch::async, [&] {
      if (model) of_trials.Add(*model, baselines, holdout);
    });
    of_candidate.Add(candidate, baselines, holdout);
    has_collapsed =
        has_collapsed && HasCollapsed(candidate, baselines.irt, holdout.training, options);
    judged.get();
  }
  const HoldoutKind kind = trials.front().holdout.kind;
  GateResult result = of_trials.Judge(kind, options);
  if (has_collapsed) {
    result.rejection = "proficiency has collapsed: it is nearly the same for every student";
  }
  if (result.rejection.empty()) result.rejection = of_candidate.Judge(kind, options).rejection;
  return result;
}

}  // namespace cogd
