#include "model/student/mastery_log.h"

#include <algorithm>
#include <numbers>

#include "model/course/cancellation.h"

namespace cogd {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kFadingHorizon = kMicrosPerSecond * 86'400 * 3653;
// Beyond this many answers times mastered concepts, a concept is checked after its own answers, but
// after only some of the answers to other concepts.
constexpr int64_t kMaxMasteryChecks = 300'000;

// How far a mastered concept may dip, in logits, and for how long after practice.
constexpr double kMaxDip = std::numbers::ln2;  // To half the odds.
constexpr int64_t kMaxDipTime = kMicrosPerSecond * 3600 * 12;

}  // namespace

MasteryLog::MasteryLog(const Model& model, double threshold, bool dates_falls)
    : model_(&model),
      threshold_(threshold),
      floor_(Sigmoid(Logit(threshold) - kMaxDip)),
      dates_falls_(dates_falls),
      filter_(model, Styles::kIgnored) {}

double MasteryLog::ProficiencyAt(int leaf, AsOf at) const {
  constexpr double kMacKaysError = 0.03;
  const Gaussian logit =
      TypicalCurve(*model_, model_->tree.NodeOfLeaf(leaf)).Logit(filter_.Ability(leaf, at));
  // It is only compared with these two bounds, so away from them a quick value will do.
  const double quick = Sigmoid(Kappa(logit.variance) * logit.mean);
  const bool is_near =
      std::min(std::abs(quick - threshold_), std::abs(quick - floor_)) < kMacKaysError;
  return is_near ? Integrate(logit).chance : quick;
}

bool MasteryLog::Falls(int leaf, Mastery& mastery, AsOf at) const {
  const bool was_above = mastery.is_above;
  mastery.is_above = ProficiencyAt(leaf, at) >= threshold_;
  return was_above && !mastery.is_above;
}

void MasteryLog::FollowPause(int leaf, Mastery& mastery, AsOf start, AsOf end) const {
  if (!start || !end || *end <= *start || !Falls(leaf, mastery, end)) return;
  int64_t above = *start;
  int64_t below = *end;
  while (below - above > kMicrosPerSecond) {
    const int64_t middle = above + (below - above) / 2;
    (ProficiencyAt(leaf, middle) >= threshold_ ? above : below) = middle;
  }
  mastery.fall_time = below;
}

void MasteryLog::Add(const Observation& observation) {
  const Relevance& relevance = observation.curve->relevance;
  const AsOf time = observation.time.IfGiven();
  const bool checks_all = ++answers_ >= next_check_;
  if (checks_all) next_check_ = answers_ + 1 + answers_ * std::ssize(mastered_) / kMaxMasteryChecks;
  const auto for_each_due = [&](const auto& follow) {
    if (!dates_falls_) return;
    for (auto& [leaf, mastery] : mastered_) {
      if (checks_all || std::ranges::count(relevance, leaf, &ConceptWeight::dimension) > 0) {
        follow(leaf, mastery);
      }
    }
  };
  for_each_due([&](int leaf, Mastery& own) { FollowPause(leaf, own, last_given_time_, time); });
  filter_.Add(observation);
  for_each_due([&](int leaf, Mastery& own) {
    if (Falls(leaf, own, {})) own.fall_time = time;
  });
  last_time_ = time;
  if (time) last_given_time_ = time;
  for (const auto& [leaf, weight] : relevance) {
    if (leaf == GeneralDimension(model_->tree)) continue;
    const double proficiency = ProficiencyAt(leaf, {});
    if (proficiency < threshold_ && !mastered_.contains(leaf)) continue;
    Mastery& mastery = mastered_[leaf];
    mastery.is_held = proficiency >= (mastery.is_held ? floor_ : threshold_);
    mastery.practised_at = time;
  }
}

std::vector<MasteredConcept> MasteryLog::Mastered(AsOf at) const {
  std::vector<MasteredConcept> all;
  for (auto [leaf, mastery] : mastered_) {
    ThrowIfCancelled();
    all.push_back({model_->tree.NodeOfLeaf(leaf)});
    if (!dates_falls_ || !last_given_time_) continue;
    const int64_t now = at.value_or(*last_given_time_);
    if (Falls(leaf, mastery, {})) mastery.fall_time = last_time_;
    FollowPause(leaf, mastery, last_given_time_, now);
    if (mastery.is_above) FollowPause(leaf, mastery, now, now + kFadingHorizon);
    if (!mastery.is_above) all.back().fade_time = mastery.fall_time;
  }
  return all;
}

bool MasteryLog::IsHeld(int leaf, double proficiency, AsOf at) const {
  const auto found = mastered_.find(leaf);
  if (found == mastered_.end() || !found->second.is_held || proficiency < floor_) return false;
  const AsOf now = at ? at : last_time_;
  const AsOf practised_at = found->second.practised_at;
  return !now || !practised_at || *now - *practised_at <= kMaxDipTime;
}

}  // namespace cogd
