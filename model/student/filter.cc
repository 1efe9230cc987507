#include "model/student/filter.h"

#include <algorithm>
#include <cmath>

#include "model/course/cancellation.h"
#include "model/items/logistic.h"
#include "model/student/product.h"

namespace cogd {
namespace {

// `weight` is the logit's slope by the part.
void Update(Gaussian& part, double weight, Innovation news) {
  const double link = weight * part.variance;
  part = {part.mean + link * news.slope, part.variance - link * link * news.information};
}

auto MostRelevant(const ResponseCurve& curve) {
  return std::ranges::max_element(curve.relevance, {}, &ConceptWeight::weight);
}

}  // namespace

Filter::Filter(const Dynamics& dynamics, Styles styles)
    : dynamics_(&dynamics),
      uses_styles_(styles == Styles::kUsed),
      general_(GeneralState::Start(dynamics.rates)),
      places_(dynamics.concepts.size(), -1) {
  trait_covariance_.diagonal().tail<kStyleCount>().setConstant(dynamics.rates.style_variance);
}

double Filter::SecondsAt(int64_t unix_micros) const {
  if (!last_given_) return last_.seconds;
  return seconds_at_last_given_ + 1e-6 * static_cast<double>(unix_micros - *last_given_);
}

Gap Filter::MoveConcept(int dimension, Moment now, ConceptState& state) const {
  const Rates& rates = dynamics_->rates;
  if (places_[dimension] < 0) {
    state = ConceptState::Start(rates, dynamics_->concepts[dimension]);
    return {};
  }
  state = concepts_[places_[dimension]];
  const Gap gap = GapBetween(rates, state.last, now);
  state.Wait(rates, gap);
  return gap;
}

Forecast Filter::Look(const Observation& upcoming, Outlook& outlook) const {
  ThrowIfCancelled();
  const Rates& rates = dynamics_->rates;
  const ResponseCurve& curve = *upcoming.curve;
  const Moment now{last_.answers + 1,
                   upcoming.time.is_given && last_given_
                       ? std::max(SecondsAt(upcoming.time.unix_micros), last_.seconds)
                       : last_.seconds + dynamics_->typical_pause};
  outlook.now = now;
  Forecast forecast{.curve = &curve,
                    .last_curve = last_curve_ != nullptr ? last_curve_ : &curve,
                    .pause = now.seconds - last_.seconds,
                    .last_pause = last_pause_,
                    .overall = results_};

  GeneralState& general = outlook.general = general_;
  general.Wait(rates, GapBetween(rates, last_, now));
  forecast.drift = general.drift.mean;
  forecast.form = general.form.mean;

  MemoryState& memory = outlook.memory = {.value = {0, rates.memory_variance}, .first = now};
  if (const auto known = memories_.find(upcoming.exercise); known != memories_.end()) {
    memory = known->second;
    forecast.exercise_gap = GapBetween(rates, memory.last, now);
    forecast.exercise_span = memory.last.seconds - memory.first.seconds;
    forecast.at_exercise = memory.results;
    forecast.memory.mean = rates.memory_learning * std::log(1.0 + memory.results.count);
    memory.Wait(rates, forecast.exercise_gap);
  }
  forecast.memory = {forecast.memory.mean + memory.value.mean, memory.value.variance};

  Gaussian ability{forecast.drift + forecast.form + forecast.memory.mean,
                   general.drift.variance + general.form.variance + memory.value.variance};
  outlook.concepts.clear();
  const auto most_relevant = MostRelevant(curve);
  for (const auto& [dimension, weight] : curve.relevance) {
    ConceptState& state = outlook.concepts.emplace_back();
    const Gap gap = MoveConcept(dimension, now, state);
    const double practice = state.Practice(rates);
    const Eigen::Vector2d means = state.offset + state.slopes.transpose() * traits_;
    ability.mean +=
        weight * (means.sum() + Trend(rates, dynamics_->concepts[dimension], practice, gap));
    ability.variance += weight * weight * state.covariance.sum();
    forecast.direction += weight * (state.slopes.col(0) + state.slopes.col(1));
    forecast.lasting += weight * means(0);
    forecast.fresh += weight * means(1);
    forecast.practice += weight * practice;
    forecast.concept_gap.answers += weight * gap.answers;
    forecast.concept_gap.pause += weight * gap.pause;
    forecast.concept_gap.absence += weight * gap.absence;
    if (dimension == most_relevant->dimension) forecast.in_concept = state.results;
  }

  forecast.direction *= curve.discrimination;
  if (uses_styles_) {
    const auto style = Eigen::Matrix<double, kStyleCount, 1>::Map(curve.style.data());
    forecast.direction.tail<kStyleCount>() += style;
    forecast.style = style.dot(traits_.tail<kStyleCount>());
    forecast.carried = curve.carry_over * results_.last_error;
  }
  outlook.link.noalias() = trait_covariance_.lazyProduct(forecast.direction);
  forecast.shared_variance = forecast.direction.dot(outlook.link);
  forecast.logit = curve.Logit(ability);
  forecast.logit.mean += forecast.style + forecast.carried;
  forecast.logit.variance += forecast.shared_variance;
  return forecast;
}

Forecast Filter::Look(const Observation& upcoming) const {
  Outlook outlook;
  return Look(upcoming, outlook);
}

void Filter::UpdateConcepts(const Forecast& forecast, double score, Innovation news) {
  const ResponseCurve& curve = *forecast.curve;
  // The same news, as it would be if the traits were known to be zero.
  const double scale = 1 / (1 - news.information * forecast.shared_variance);
  const double slope = scale * (news.slope + news.information * forecast.direction.dot(traits_));
  const double information = scale * news.information;
  const auto most_relevant = MostRelevant(curve);
  for (size_t i = 0; i < curve.relevance.size(); ++i) {
    const auto& [dimension, weight] = curve.relevance[i];
    ConceptState& state = outlook_.concepts[i];
    const Eigen::Vector2d link = curve.discrimination * weight * state.covariance.rowwise().sum();
    state.offset += slope * link;
    state.slopes.noalias() -= forecast.direction * (information * link).transpose();
    state.covariance.noalias() -= information * link * link.transpose();
    state.Practise(dynamics_->rates, weight / most_relevant->weight, score);
    state.last = outlook_.now;
    state.results.Add(score, news.slope);
    if (places_[dimension] < 0) {
      places_[dimension] = static_cast<int>(concepts_.size());
      concepts_.emplace_back();
    }
    concepts_[places_[dimension]] = state;
  }
}

Forecast Filter::Add(const Observation& observation) {
  const Forecast forecast = Look(observation, outlook_);
  const double discrimination = observation.curve->discrimination;
  const Innovation news = InnovationOf(forecast.logit, observation.score, observation.curve->guess);

  UpdateConcepts(forecast, observation.score, news);
  traits_ += news.slope * outlook_.link;
  trait_covariance_.noalias() -=
      (news.information * outlook_.link).lazyProduct(outlook_.link.transpose());

  general_ = outlook_.general;
  Update(general_.drift, discrimination, news);
  Update(general_.form, discrimination, news);

  MemoryState& memory = memories_[observation.exercise] = outlook_.memory;
  Update(memory.value, discrimination, news);
  memory.Practise(dynamics_->rates);
  memory.last = outlook_.now;
  memory.results.Add(observation.score, news.slope);

  results_.Add(observation.score, news.slope);
  last_ = outlook_.now;
  last_pause_ = forecast.pause;
  last_curve_ = observation.curve;
  belief_seconds_ = last_.seconds;
  if (observation.time.is_given) {
    last_given_ = observation.time.IfGiven();
    seconds_at_last_given_ = last_.seconds;
  }
  return forecast;
}

void Filter::WaitUntil(AsOf at) {
  belief_seconds_ = at ? std::max(SecondsAt(*at), last_.seconds) : last_.seconds;
}

Filter::Conditional Filter::AbilityGivenTraits(int dimension, double seconds) const {
  ConceptState state;
  const Gap gap = MoveConcept(dimension, {last_.answers + 1, seconds}, state);
  const double trend = Trend(dynamics_->rates, dynamics_->concepts[dimension],
                             state.Practice(dynamics_->rates), gap);
  return {state.offset.sum() + trend, state.slopes.rowwise().sum(), state.covariance.sum()};
}

Gaussian Filter::DriftAt(double seconds) const {
  const Rates& rates = dynamics_->rates;
  const Moment now{last_.answers + 1, seconds};
  GeneralState general = general_;
  general.Wait(rates, GapBetween(rates, last_, now));
  return general.drift;
}

Gaussian Filter::Ability(int dimension, AsOf at) const {
  const double seconds = at ? SecondsAt(*at) : last_.seconds;
  const Conditional own = AbilityGivenTraits(dimension, seconds);
  const Gaussian drift = DriftAt(seconds);
  return {drift.mean + own.offset + own.slope.dot(traits_),
          drift.variance + own.variance + own.slope.dot(trait_covariance_.lazyProduct(own.slope))};
}

std::vector<Gaussian> Filter::MeanAbilities(const ConceptTree& tree) const {
  std::vector<Conditional> sums(tree.node_count(), {0, Traits::Zero(), 0});
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const Conditional own = AbilityGivenTraits(leaf, belief_seconds_);
    for (const int node : tree.PathTo(tree.NodeOfLeaf(leaf))) {
      Conditional& sum = sums[node];
      sum = {sum.offset + own.offset, sum.slope + own.slope, sum.variance + own.variance};
    }
  }
  const Gaussian drift = DriftAt(belief_seconds_);
  std::vector<Gaussian> abilities(tree.node_count());
  for (int node = 0; node < tree.node_count(); ++node) {
    const Conditional& sum = sums[node];
    const auto count = static_cast<double>(tree.LeavesUnder(node).size());
    const double variance = sum.variance + sum.slope.dot(trait_covariance_.lazyProduct(sum.slope));
    abilities[node] = {drift.mean + (sum.offset + sum.slope.dot(traits_)) / count,
                       drift.variance + variance / (count * count)};
  }
  return abilities;
}

Eigen::VectorXd Filter::Mean() const {
  const int size = static_cast<int>(places_.size());
  const double drift = DriftAt(belief_seconds_).mean;
  Eigen::VectorXd mean(size + kStyleCount);
  for (int dimension = 0; dimension < size; ++dimension) {
    const Conditional own = AbilityGivenTraits(dimension, belief_seconds_);
    mean(dimension) = drift + own.offset + own.slope.dot(traits_);
  }
  mean.tail<kStyleCount>() = traits_.tail<kStyleCount>();
  return mean;
}

Eigen::MatrixXf Filter::Covariance() const {
  const int size = static_cast<int>(places_.size());
  Eigen::MatrixXf slopes(kTraitCount, size);
  Eigen::VectorXf own_variances(size);
  for (int dimension = 0; dimension < size; ++dimension) {
    const Conditional own = AbilityGivenTraits(dimension, belief_seconds_);
    slopes.col(dimension) = own.slope.cast<float>();
    own_variances(dimension) = static_cast<float>(own.variance);
  }
  const Eigen::MatrixXf links = trait_covariance_.cast<float>() * slopes;
  Eigen::MatrixXf covariance = Product(slopes.transpose(), links);
  covariance.array() += static_cast<float>(DriftAt(belief_seconds_).variance);
  covariance.diagonal() += own_variances;
  return covariance;
}

}  // namespace cogd
