#include "model/student/student.h"

#include <algorithm>
#include <utility>

#include "model/student/correction.h"
#include "model/student/posterior.h"
#include "model/student/repeats.h"

namespace cogd {

Student::Student(const Model& model, std::span<const Response> attempts,
                 const StudentOptions& options, AsOf at)
    : Student(model, Observe(model, attempts, options.attempt_policy, at), options) {
  has_later_answers_ = at && !attempts.empty() && attempts.back().time.unix_micros > *at;
}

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
  inference_.diagnosis.reset();
  inference_.records.reset();
}

const std::vector<Observation>& Student::observations() const {
  if (std::exchange(has_repeats_, false)) KeepCounted(observations_, options_.attempt_policy);
  return observations_;
}

const MasteryTracker& Student::Tracker() const {
  auto& tracker = inference_.tracker;
  if (!tracker) tracker.emplace(*model_, options_.mastery_threshold, options_.recorded);
  while (inference_.tracked < observations().size()) {
    tracker->Add(observations()[inference_.tracked++]);
  }
  return *tracker;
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
                            : Tracker().filter().BeliefAt(at));
}

std::vector<Proficiency> Student::Diagnose(AsOf at) const {
  std::optional<std::vector<Proficiency>>& kept = inference_.diagnosis;
  if (kept) return *kept;
  std::vector<Proficiency> diagnosis =
      DiagnosisOf(*model_, observations(), BeliefAt(at), options_.mastery_threshold);
  if (is_still_) kept = diagnosis;
  return diagnosis;
}

const std::vector<MasteryRecord>& Student::StillRecords() const {
  std::optional<std::vector<MasteryRecord>>& records = inference_.records;
  if (records) return *records;
  records = MasteredIfStill(*model_, observations(), Diagnose(), options_.mastery_threshold,
                            options_.recorded);
  inference_.is_mastered.assign(model_->tree.node_count(), false);
  for (const MasteryRecord& record : *records) {
    inference_.is_mastered[model_->tree.FindNode(record.concept_id).value_or(0)] = true;
  }
  return *records;
}

bool Student::IsMastered(int leaf, AsOf at) const {
  if (!is_still_) return Tracker().IsMastered(leaf, at);
  return !StillRecords().empty() && inference_.is_mastered[model_->tree.NodeOfLeaf(leaf)];
}

std::vector<MasteredConcept> Student::Mastered(AsOf at) const {
  if (!is_still_) return Tracker().Mastered(at, has_later_answers_);
  std::vector<MasteredConcept> mastered;
  for (const MasteryRecord& record : Records()) {
    mastered.push_back({model_->tree.FindNode(record.concept_id).value_or(0), true,
                        record.since != 0 ? AsOf(record.since) : std::nullopt});
  }
  return mastered;
}

std::vector<MasteryRecord> Student::Records() const {
  if (!is_still_) return Tracker().Records();
  std::vector<MasteryRecord> records = StillRecords();
  if (records.empty()) return records;
  // Only answers that are taken one by one can tell which of them gained a mastery.
  auto record = records.begin();
  for (const MasteredConcept& each : Tracker().Mastered({})) {
    const auto found = std::find_if(record, records.end(), [&](const MasteryRecord& other) {
      return other.concept_id == model_->tree.concepts()[each.node].id;
    });
    if (found == records.end() || !each.is_mastered || !each.since) continue;
    (record = found)->since = std::min(found->since, *each.since);
  }
  return records;
}

double Student::ExpectedScore(const Observation& upcoming) const {
  if (!is_still_) return CorrectedScore(model_->dynamics.corrector, Forecaster().Predict(upcoming));
  return upcoming.curve->ExpectedScore(StyledPosterior().Ability(*upcoming.curve, Styles::kUsed));
}

Eigen::VectorXd Student::MeanWithStyles(AsOf at) const {
  return is_still_ ? StyledPosterior().Mean() : Forecaster().BeliefAt(at).Mean();
}

}  // namespace cogd
