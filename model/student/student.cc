#include "model/student/student.h"

#include <algorithm>
#include <utility>

#include "model/student/correction.h"
#include "model/student/posterior.h"
#include "model/student/repeats.h"

namespace cogd {

Student::Student(const Model& model, std::span<const Response> attempts,
                 const StudentOptions& options, AsOf at)
    : Student(model, Observe(model, attempts, options.attempt_policy, at), options) {}

Student::Student(const Model& model, std::vector<Observation> observations,
                 const StudentOptions& options)
    : model_(&model),
      options_(options),
      is_still_(model.dynamics.IsStill()),
      observations_(std::move(observations)) {}

void Student::Take(const Observation& attempt) {
  const AttemptPolicy policy = options_.attempt_policy;
  if (policy != AttemptPolicy::kAll) {
    if (attempted_.empty()) {
      for (const Observation& each : observations_) attempted_.insert(each.exercise);
    }
    if (!attempted_.insert(attempt.exercise).second) {
      if (policy == AttemptPolicy::kFirst) return;
      has_repeats_ = true;
      inference_ = {};
    }
  }
  observations_.push_back(attempt);
  inference_.belief.reset();
  inference_.styled.reset();
}

const std::vector<Observation>& Student::observations() const {
  if (std::exchange(has_repeats_, false)) KeepCounted(observations_, options_.attempt_policy);
  return observations_;
}

const MasteryLog& Student::Log() const {
  auto& log = inference_.log;
  if (!log) log.emplace(*model_, options_.mastery_threshold, options_.dates_fading);
  while (inference_.logged < observations().size()) log->Add(observations()[inference_.logged++]);
  return *log;
}

const Filter& Student::Forecaster() const {
  auto& filter = inference_.forecaster;
  if (!filter) filter.emplace(*model_, Styles::kUsed);
  while (inference_.forecast < observations().size())
    filter->Add(observations()[inference_.forecast++]);
  return *filter;
}

const Belief& Student::StyledPosterior() const {
  std::optional<Belief>& styled = inference_.styled;
  if (styled) return *styled;
  const auto has_no_style = [](const Observation& each) { return each.curve->style == Style{}; };
  if (std::ranges::all_of(observations(), has_no_style)) return styled.emplace(BeliefAt());
  return styled.emplace(
      Posterior(model_->population, PoolRepeats(*model_, observations()), Styles::kUsed));
}

const Belief& Student::BeliefAt(AsOf at) const {
  std::optional<Belief>& belief = inference_.belief;
  if (belief && (is_still_ || inference_.belief_time == at)) return *belief;
  inference_.belief_time = at;
  return belief.emplace(is_still_
                            ? Posterior(model_->population, PoolRepeats(*model_, observations()))
                            : Log().filter().BeliefAt(at));
}

std::vector<Proficiency> Student::Diagnose(AsOf at) const {
  return DiagnosisOf(*model_, observations(), BeliefAt(at), options_.mastery_threshold);
}

std::vector<MasteredConcept> Student::Mastered(AsOf at) const {
  if (!is_still_) return Log().Mastered(at);
  const std::vector<Proficiency> diagnosis = Diagnose();
  std::vector<MasteredConcept> mastered;
  for (const int node : model_->tree.leaf_nodes()) {
    const Proficiency& own = diagnosis[node];
    if (own.answers > 0 && own.expected >= options_.mastery_threshold) mastered.push_back({node});
  }
  return mastered;
}

bool Student::IsHigh(int leaf, double proficiency, AsOf at) const {
  return proficiency >= options_.mastery_threshold ||
         (!is_still_ && Log().IsHeld(leaf, proficiency, at));
}

double Student::ExpectedScore(const Observation& upcoming) const {
  if (!is_still_) return CorrectedScore(model_->dynamics.corrector, Forecaster().Predict(upcoming));
  return upcoming.curve->ExpectedScore(StyledPosterior().Ability(*upcoming.curve, Styles::kUsed));
}

Eigen::VectorXd Student::MeanWithStyles(AsOf at) const {
  return is_still_ ? StyledPosterior().Mean() : Forecaster().BeliefAt(at).Mean();
}

}  // namespace cogd
