#include "model/student/student.h"

#include <algorithm>
#include <utility>

#include "model/student/posterior.h"
#include "model/student/repeats.h"

namespace cogd {
namespace {

size_t CountBeliefBytes(const std::optional<Belief>& belief) {
  if (!belief) return 0;
  return belief->places.capacity() * sizeof(int) + belief->nodes.capacity() * sizeof(Belief::Node) +
         (belief->joint_mean.size() + belief->joint_covariance.size()) * sizeof(double);
}

}  // namespace

Student::Student(const Model& model, std::span<const Response> attempts,
                 const StudentOptions& options, AsOf at)
    : Student(model, Observe(model, attempts, options.attempt_policy, at), options) {
  has_later_answers_ = at && !attempts.empty() && attempts.back().time.unix_micros > *at;
}

Student::Student(const Model& model, std::vector<Observation> observations,
                 const StudentOptions& options)
    : first_model_(&model),
      model_(&model),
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

Student Student::Branch() const {
  // Otherwise a further answer may change what the earlier ones mean.
  if (is_still_ || options_.attempt_policy != AttemptPolicy::kAll) return *this;
  Student branch(*first_model_, std::vector<Observation>(), options_);
  branch.model_ = model_;
  branch.has_later_answers_ = has_later_answers_;
  branch.trunk_ = this;
  return branch;
}

// NOLINTBEGIN(misc-no-recursion): a branch asks its trunk.
const std::vector<Observation>& Student::observations() const {
  if (trunk_ != nullptr) {
    const std::vector<Observation>& earlier = std::exchange(trunk_, nullptr)->observations();
    observations_.insert(observations_.begin(), earlier.begin(), earlier.end());
  }
  if (std::exchange(has_repeats_, false)) KeepCounted(observations_, options_.attempt_policy);
  return observations_;
}

size_t Student::answer_count() const {
  return trunk_ != nullptr ? trunk_->answer_count() + observations_.size() : observations().size();
}

template <typename Part, typename... Arguments>
const Part& Student::CaughtUp(Progress<Part> Inference::* progress,
                              const Arguments&... arguments) const {
  const size_t count = answer_count();
  const size_t in_trunk = count - observations_.size();
  auto& [part, taken] = inference_.*progress;
  if (!part && trunk_ != nullptr) {
    part.emplace(trunk_->CaughtUp(progress, arguments...));
    taken = in_trunk;
  }
  if (!part) part.emplace(arguments...);
  while (taken < count) part->Add(observations_[taken++ - in_trunk]);
  return *part;
}
// NOLINTEND(misc-no-recursion)

const MasteryTracker& Student::Tracker() const {
  return CaughtUp(&Inference::tracker, *first_model_, options_.mastery_threshold,
                  options_.recorded);
}

const AnswerCounts& Student::counts() const {
  return CaughtUp(&Inference::counts, first_model_->tree);
}

const Trail& Student::trail() const { return CaughtUp(&Inference::trail, first_model_->tree); }

const Belief& Student::StyledPosterior() const {
  std::optional<Belief>& styled = inference_.styled;
  if (styled) return *styled;
  const auto has_no_style = [](const Observation& each) { return each.curve->style == Style{}; };
  if (std::ranges::all_of(observations(), has_no_style)) return styled.emplace(BeliefAt());
  return styled.emplace(
      Posterior(first_model_->population, PoolRepeats(*model_, observations()), Styles::kUsed));
}

const Belief& Student::BeliefAt(AsOf at) const {
  std::optional<Belief>& belief = inference_.belief;
  if (belief && (is_still_ || inference_.belief_time == at)) return *belief;
  inference_.belief_time = at;
  return belief.emplace(
      is_still_ ? Posterior(first_model_->population, PoolRepeats(*model_, observations()))
                : Tracker().filter().BeliefAt(at));
}

std::vector<Proficiency> Student::Diagnose(AsOf at) const {
  std::optional<std::vector<Proficiency>>& kept = inference_.diagnosis;
  if (kept && (is_still_ || inference_.diagnosis_time == at)) return *kept;
  kept = DiagnosisOf(*model_, counts().by_node(), BeliefAt(at), options_.mastery_threshold);
  inference_.diagnosis_time = at;
  return *kept;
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

std::vector<int> Student::MasteredNodes() const {
  if (!is_still_) return Tracker().MasteredNodes();
  std::vector<int> nodes;
  for (const MasteryRecord& record : StillRecords()) {
    nodes.push_back(model_->tree.FindNode(record.concept_id).value_or(0));
  }
  return nodes;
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
    if (found == records.end() || !each.is_mastered) continue;
    (record = found)->since = std::min(found->since, each.since.value_or(found->since));
  }
  return records;
}

double Student::ExpectedScore(const Observation& upcoming) const {
  if (!is_still_) {
    return CaughtUp(&Inference::predictor, *first_model_)
        .ExpectedScore(model_->dynamics.corrector, upcoming);
  }
  return upcoming.curve->ExpectedScore(StyledPosterior().Ability(*upcoming.curve, Styles::kUsed));
}

Eigen::VectorXd Student::MeanWithStyles(AsOf at) const {
  if (is_still_) return StyledPosterior().Mean();
  return CaughtUp(&Inference::forecaster, *first_model_, Styles::kUsed).BeliefAt(at).Mean();
}

size_t Student::CountBytes() const {
  const auto of_part = [](const auto& progress) -> size_t {
    return progress.part ? progress.part->CountBytes() : 0;
  };
  const auto of_list = [](const auto& list) -> size_t {
    return list ? list->capacity() * sizeof(list->front()) : 0;
  };
  return sizeof(*this) + observations_.capacity() * sizeof(Observation) +
         attempted_.size() * 5 * sizeof(void*) + of_part(inference_.tracker) +
         of_part(inference_.forecaster) + of_part(inference_.predictor) +
         of_part(inference_.counts) + of_part(inference_.trail) +
         CountBeliefBytes(inference_.belief) + CountBeliefBytes(inference_.styled) +
         of_list(inference_.diagnosis) + of_list(inference_.records);
}

}  // namespace cogd
