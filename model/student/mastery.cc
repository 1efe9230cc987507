#include "model/student/mastery.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/course/cancellation.h"
#include "model/course/data_set.h"

namespace cogd {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr double kFadingHorizon = 86'400.0 * 3653;
constexpr int64_t kMaxRetryPause = kMicrosPerSecond * 600;
constexpr double kUpperQuartile = 0.6745;

constexpr int kSeveralExercises = 2;
// Mastery is gained at the threshold. These bars are in logits from there. An answer on the concept
// loses it below the first, as time does. Other answers and new models need the second and third.
constexpr double kKeepBar = -0.6;
constexpr double kContradictedBar = -1;
constexpr double kOverruledBar = -1.2;

// Fewer will do for a concept that has no more.
int ExercisesNeeded(const Model& model, int leaf) {
  if (model.exercise_counts.empty()) return kSeveralExercises;
  return std::clamp(model.exercise_counts[leaf], 1, kSeveralExercises);
}

double AbsenceOfAWeek(const Model& model) {
  return std::log1p(Filter::kLastingSeconds / model.dynamics.rates.long_pause);
}

// The share of the fresh part that outlasts an absence.
double FreshShare(const Rates& rates, double seconds) {
  return std::exp(-rates.fresh_decay_per_pause * GapBetween(rates, {}, {.seconds = seconds}).pause);
}

AsOf Earlier(AsOf one, AsOf other) { return !one || (other && *other < *one) ? other : one; }

}  // namespace

MasteryTracker::MasteryTracker(const Model& model, double threshold,
                               std::span<const MasteryRecord> recorded)
    : model_(&model), threshold_logit_(Logit(threshold)), filter_(model, Styles::kIgnored) {
  for (const MasteryRecord& record : recorded) {
    if (const auto leaf = model.tree.FindLeaf(record.concept_id)) {
      standings_[*leaf].record = &record;
    }
  }
}

// Trying again at once shows what was just seen, unless the concept has little else to ask.
bool MasteryTracker::IsRetry(const Observation& observation) const {
  if (last_.curve == nullptr || observation.exercise != last_.exercise) return false;
  if (!model_->pools_repeats) return false;  // Stored models keep their diagnoses.
  const AsOf now = observation.time.IfGiven();
  const AsOf before = last_.time.IfGiven();
  if (now && before && *now - *before > kMaxRetryPause) return false;
  bool has_others = false;
  ForEachMainLeaf(model_->tree, observation.curve->relevance, [&](int leaf) {
    has_others = has_others || ExercisesNeeded(*model_, leaf) == kSeveralExercises;
  });
  return has_others;
}

// The logit of the score that a lasting ability earns after an absence, less the threshold's.
double MasteryTracker::Level(int leaf, Gaussian ability, double absence) const {
  const Rates& rates = model_->dynamics.rates;
  ability.mean += Trend(rates, model_->dynamics.Of(leaf), 0.0, {.absence = absence});
  ability.variance += (rates.lasting_per_pause + rates.drift_per_pause) * absence;
  const Gaussian logit = TypicalCurve(*model_, model_->tree.NodeOfLeaf(leaf)).Logit(ability);
  return Kappa(logit.variance) * logit.mean - threshold_logit_;
}

// Forgetting is so slow at last that the lower bar alone would put most reviews off for years. So
// after a week away, unless an earlier model has set the date, the threshold itself applies, and to
// the proficiency that would then be shown.
bool MasteryTracker::Holds(int leaf, const Standing& standing, double absence,
                           double quantile) const {
  Gaussian ability = standing.ability;
  ability.mean += quantile * std::sqrt(ability.variance);
  if (standing.bar == kOverruledBar || absence <= AbsenceOfAWeek(*model_)) {
    return Level(leaf, ability, absence) >= standing.bar;
  }
  const Rates& rates = model_->dynamics.rates;
  const double now = FreshShare(rates, rates.long_pause * std::expm1(absence));
  const double in_a_week = FreshShare(rates, Filter::kLastingSeconds);
  const double to_go = in_a_week - FreshShare(rates, kFadingHorizon);
  const double gone = to_go > 0 ? (in_a_week - now) / to_go : 0;
  ability.mean += gone * (standing.remote_ability.mean - standing.ability.mean);
  ability.variance =
      std::lerp(ability.variance, standing.remote_ability.variance, std::min(gone, 1.0)) +
      (1 - now * now) * rates.fresh_variance;
  return Level(leaf, ability, absence) >= 0;
}

bool MasteryTracker::HasFaded(int leaf, const Standing& standing, AsOf at) const {
  if (!at || !standing.last_answer.is_given) return false;
  if (standing.promised_fade && *at >= *standing.promised_fade) return true;
  const double seconds = 1e-6 * static_cast<double>(*at - standing.last_answer.unix_micros);
  if (seconds <= 0) return false;
  return !Holds(leaf, standing, std::log1p(seconds / model_->dynamics.rates.long_pause));
}

AsOf MasteryTracker::FadeTime(int leaf, const Standing& standing, double quantile) const {
  if (!standing.last_answer.is_given) return std::nullopt;
  const double scale = model_->dynamics.rates.long_pause;
  double held = 0;
  double faded = std::log1p(kFadingHorizon / scale);
  const auto holds = [&](double absence) { return Holds(leaf, standing, absence, quantile); };
  if (holds(faded)) return standing.promised_fade;
  constexpr double kPrecision = 1e-9;
  while (faded - held > kPrecision) {
    const double middle = (held + faded) / 2;
    (holds(middle) ? held : faded) = middle;
  }
  const auto seconds = static_cast<int64_t>(std::ceil(scale * std::expm1(faded)));
  return Earlier(standing.promised_fade,
                 standing.last_answer.unix_micros + seconds * kMicrosPerSecond);
}

void MasteryTracker::Judge(int leaf, Standing& own, const Observation& observation) {
  const int64_t now = observation.time.unix_micros;
  if (own.is_held && HasFaded(leaf, own, observation.time.IfGiven())) {
    own.is_held = false;
    own.lost_at = FadeTime(leaf, own);
  }
  const bool is_right = IsRight(observation.score);
  std::erase(own.solved, observation.exercise);
  constexpr size_t kMaxSolved = 6;
  if (own.solved.size() > kMaxSolved) own.solved.erase(own.solved.begin());
  if (is_right) own.solved.push_back(observation.exercise);
  own.last_answer = observation.time;
  own.promised_fade.reset();
  ++own.answers;

  const MasteryRecord* record = own.record;
  const bool is_recorded =
      record != nullptr && now >= record->since &&
      (now < record->last_answer || (now == record->last_answer && own.answers <= record->answers));
  if (is_recorded) {
    own.since = record->since;
    own.lost_at = own.promised_fade = record->fade_time;
    own.is_held = !record->fade_time || now < *record->fade_time;
  }
  const bool may_gain =
      !is_recorded && is_right && std::ssize(own.solved) >= ExercisesNeeded(*model_, leaf);
  if (!own.is_held && !may_gain) return;

  own.ability = filter_.LastingAbility(leaf);
  const double level = Level(leaf, own.ability);
  own.bar = is_recorded ? kOverruledBar : kKeepBar;
  // A right answer never loses what an earlier model granted.
  if (is_right && !is_recorded) own.bar = std::min(own.bar, level + kKeepBar / 2);
  // What would be lost within a week is not mastered yet.
  if (!own.is_held && level >= 0 && Level(leaf, own.ability, AbsenceOfAWeek(*model_)) >= kKeepBar) {
    own.is_held = true;
    own.since = now;
  } else if (own.is_held && level < own.bar) {
    own.is_held = false;
    own.lost_at = now;
  }
  if (own.is_held && own.last_answer.is_given) {
    own.remote_ability = filter_.AbilityAfter(leaf, kFadingHorizon);
  }
}

// Wrong answers on other concepts are evidence too. The more concepts are held, the more of them
// pass between checks, so that an answer costs the same.
void MasteryTracker::DropContradicted(ResponseTime time) {
  if (--wrong_until_check_ > 0) return;
  int held = 0;
  for (auto& [leaf, own] : standings_) {
    if (!own.is_held) continue;
    ++held;
    if (Level(leaf, filter_.LastingAbility(leaf)) >= std::min(own.bar, kContradictedBar)) continue;
    own.is_held = false;
    own.lost_at = Earlier(FadeTime(leaf, own), int64_t{time.unix_micros});
  }
  constexpr int kChecksPerWrongAnswer = 4;
  wrong_until_check_ = (held + static_cast<int>(standings_.size()) / 8) / kChecksPerWrongAnswer;
}

void MasteryTracker::Add(const Observation& observation) {
  const bool is_retry = IsRetry(observation);
  last_ = observation;
  if (observation.time.is_given) last_given_time_ = observation.time.IfGiven();
  if (is_retry) return;
  filter_.Add(observation);
  ForEachMainLeaf(model_->tree, observation.curve->relevance,
                  [&](int leaf) { Judge(leaf, standings_[leaf], observation); });
  if (!IsRight(observation.score)) DropContradicted(observation.time);
}

bool MasteryTracker::IsMastered(int leaf, AsOf at) const {
  const auto found = standings_.find(leaf);
  return found != standings_.end() && found->second.is_held &&
         !HasFaded(leaf, found->second, at ? at : last_given_time_);
}

std::vector<MasteredConcept> MasteryTracker::Mastered(AsOf at, bool has_later_answers) const {
  std::vector<MasteredConcept> all;
  for (const auto& [leaf, own] : standings_) {
    ThrowIfCancelled();
    if (!own.since) continue;
    MasteredConcept& each = all.emplace_back(model_->tree.NodeOfLeaf(leaf), IsMastered(leaf, at));
    if (*own.since != 0) each.since = own.since;
    if (!own.last_answer.is_given) continue;
    each.earliest_fade_time = each.latest_fade_time = each.fade_time =
        own.is_held ? FadeTime(leaf, own) : own.lost_at;
    if (!own.is_held) continue;
    // The range is today's model's own, widened to hold the date that was promised.
    Standing anew = own;
    anew.promised_fade.reset();
    anew.bar = std::max(own.bar, kKeepBar);
    // The promised date may rest on those answers.
    if (has_later_answers && each.is_mastered) {
      each.fade_time = FadeTime(leaf, anew);
      if (each.fade_time) each.fade_time = std::max(each.fade_time, at);
    }
    AsOf earliest = FadeTime(leaf, anew, -kUpperQuartile);
    if (earliest && each.is_mastered) earliest = std::max(earliest, last_given_time_);
    each.earliest_fade_time = Earlier(each.fade_time, earliest);
    const AsOf latest = FadeTime(leaf, anew, kUpperQuartile);
    each.latest_fade_time = latest && each.fade_time ? std::max(latest, each.fade_time) : AsOf();
  }
  return all;
}

std::vector<int> MasteryTracker::MasteredNodes() const {
  std::vector<int> nodes;
  for (const auto& [leaf, own] : standings_) {
    if (own.since) nodes.push_back(model_->tree.NodeOfLeaf(leaf));
  }
  return nodes;
}

size_t MasteryTracker::CountBytes() const {
  constexpr size_t kBytesBesideAStanding = 100;
  return filter_.CountBytes() + standings_.size() * (sizeof(Standing) + kBytesBesideAStanding);
}

std::vector<MasteryRecord> MasteryTracker::Records() const {
  std::vector<MasteryRecord> records;
  for (const auto& [leaf, own] : standings_) {
    if (!own.since) continue;
    records.push_back({model_->tree.LeafId(leaf), *own.since, own.last_answer.unix_micros,
                       own.answers, own.is_held ? FadeTime(leaf, own) : own.lost_at});
  }
  return records;
}

namespace {

struct StillEvidence {
  std::vector<int64_t> solved;
  int32_t answers = 0;
  int64_t last_answer = 0;
  int64_t last_right = 0;
  const MasteryRecord* record = nullptr;

  void Add(const Observation& each) {
    ++answers;
    last_answer = std::max(last_answer, int64_t{each.time.unix_micros});
    if (!IsRight(each.score)) return;
    last_right = std::max(last_right, int64_t{each.time.unix_micros});
    if (std::ssize(solved) < kSeveralExercises && std::ranges::count(solved, each.exercise) == 0) {
      solved.push_back(each.exercise);
    }
  }
};

}  // namespace

std::vector<MasteryRecord> MasteredIfStill(const Model& model,
                                           std::span<const Observation> observations,
                                           std::span<const Proficiency> diagnosis, double threshold,
                                           std::span<const MasteryRecord> recorded) {
  const ConceptTree& tree = model.tree;
  std::vector<StillEvidence> by_leaf(tree.leaf_count());
  StillEvidence overall;
  for (const Observation& each : observations) {
    overall.Add(each);
    ForEachMainLeaf(tree, each.curve->relevance, [&](int leaf) { by_leaf[leaf].Add(each); });
  }
  for (const MasteryRecord& record : recorded) {
    const std::optional<int> leaf = tree.FindLeaf(record.concept_id);
    if (leaf && overall.answers > 0 && record.since <= overall.last_answer &&
        (!record.fade_time || *record.fade_time > overall.last_answer)) {
      by_leaf[*leaf].record = &record;
    }
  }
  std::vector<MasteryRecord> mastered;
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const StillEvidence& own = by_leaf[leaf];
    const Proficiency& proficiency = diagnosis[tree.NodeOfLeaf(leaf)];
    // An exam may leave no doubt about a concept that it hardly asks about.
    const bool is_shown = std::ssize(own.solved) >= ExercisesNeeded(model, leaf) ||
                          (std::ssize(overall.solved) == kSeveralExercises &&
                           proficiency.mastery_probability >= kSureMastery);
    int64_t since = own.solved.empty() ? overall.last_right : own.last_right;
    if (own.record != nullptr) {
      const double bar = own.answers > own.record->answers ? kKeepBar : kOverruledBar;
      if (Logit(proficiency.expected) - Logit(threshold) < bar) continue;
      since = own.record->since;
    } else if (!is_shown || proficiency.expected < threshold) {
      continue;
    }
    mastered.push_back({tree.LeafId(leaf), since, std::max(since, own.last_answer), own.answers});
  }
  return mastered;
}

}  // namespace cogd
