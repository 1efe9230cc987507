#include "model/student/filter.h"

#include <algorithm>
#include <cmath>

#include "model/likelihood/logistic.h"

namespace cogd {
namespace {

double LogPause(double seconds, double scale) {
  return seconds > 0 ? std::log(1 + seconds / scale) : 0;
}

Gaussian Decayed(Gaussian value, double kept, double resting_variance) {
  return {kept * value.mean, std::lerp(resting_variance, value.variance, kept * kept)};
}

void Update(Gaussian& part, double weight, Innovation news) {
  const double link = weight * part.variance;
  part = {part.mean + link * news.slope, part.variance - link * link * news.information};
}

}  // namespace

void RecentResults::Add(double score, double error) {
  const auto centred = static_cast<float>(2 * score - 1);
  count += 1;
  successes += static_cast<float>(score);
  second_last = last;
  last = centred;
  quick += 0.3F * (centred - quick);
  slow += 0.06F * (centred - slow);
  last_error = static_cast<float>(error);
  slow_error += 0.15F * (last_error - slow_error);
}

Filter::Filter(const Dynamics& dynamics, Styles styles)
    : dynamics_(&dynamics),
      uses_styles_(styles == Styles::kUsed),
      general_{.form = {0, dynamics.rates.form_variance}},
      places_(dynamics.concepts.size(), -1) {
  trait_covariance_.diagonal().tail<kStyleCount>().setConstant(dynamics.rates.style_variance);
}

double Filter::SecondsAt(int64_t unix_micros) const {
  if (!last_given_) return last_.seconds;
  return seconds_at_last_given_ + 1e-6 * static_cast<double>(unix_micros - *last_given_);
}

Filter::General Filter::GeneralAt(double seconds) const {
  const Rates& rates = dynamics_->rates;
  const double pause = seconds - last_.seconds;
  const double kept = std::exp(-rates.form_decay_per_answer -
                               rates.form_decay_per_pause * LogPause(pause, rates.short_pause));
  return {{general_.drift.mean, general_.drift.variance + rates.drift_per_answer +
                                    rates.drift_per_pause * LogPause(pause, rates.long_pause)},
          Decayed(general_.form, kept, rates.form_variance)};
}

Filter::Moved Filter::ConceptAt(int dimension, double seconds) const {
  const Rates& rates = dynamics_->rates;
  const ConceptDynamics& own = dynamics_->concepts[dimension];
  Moved moved;
  ConceptState& state = moved.state;
  if (places_[dimension] < 0) {
    state.offset.setZero();
    state.slopes.setZero();
    state.slopes.col(0).head<kFactorCount>() = rates.shared_scale * own.loadings;
    state.covariance << rates.own_scale * own.own_variance + rates.own_floor, 0, 0,
        rates.fresh_variance;
    return moved;
  }
  state = concepts_[places_[dimension]];
  moved.steps = std::log(2 + last_.step - state.last.step);
  moved.pause = LogPause(seconds - state.last.seconds, rates.short_pause);
  moved.absence = LogPause(seconds - state.last.seconds, rates.long_pause);
  moved.practice = std::log(1 + state.practice);
  const double kept = std::exp(-rates.fresh_decay_per_answer * moved.steps -
                               rates.fresh_decay_per_pause * moved.pause);
  state.offset(1) *= kept;
  state.slopes.col(1) *= kept;
  state.covariance(0, 0) += rates.lasting_per_pause * moved.absence;
  state.covariance(0, 1) = state.covariance(1, 0) *= kept;
  state.covariance(1, 1) = std::lerp(rates.fresh_variance, state.covariance(1, 1), kept * kept);
  moved.trend = (rates.learning + own.learning) * moved.practice -
                rates.forgetting * std::max(1 + own.forgetting, 0.0) * moved.absence;
  return moved;
}

Forecast Filter::Look(const Observation& upcoming, Outlook& outlook) const {
  const Rates& rates = dynamics_->rates;
  const ResponseCurve& curve = *upcoming.curve;
  const double seconds = upcoming.time.is_given && last_given_
                             ? std::max(SecondsAt(upcoming.time.unix_micros), last_.seconds)
                             : last_.seconds + dynamics_->typical_pause;
  outlook.now = {last_.step + 1, seconds};
  outlook.general = GeneralAt(seconds);
  Forecast forecast{.curve = &curve, .direction = Traits::Zero()};
  Memory& memory = outlook.memory;
  if (const auto known = memories_.find(upcoming.exercise); known != memories_.end()) {
    memory = known->second;
    forecast.exercise_steps = std::log(1 + outlook.now.step - memory.last.step);
    forecast.exercise_pause = LogPause(seconds - memory.last.seconds, rates.short_pause);
    forecast.exercise_span = memory.last.seconds - memory.first_seconds;
    memory.value = Decayed(memory.value,
                           std::exp(-rates.memory_decay_per_answer * forecast.exercise_steps -
                                    rates.memory_decay_per_pause * forecast.exercise_pause),
                           rates.memory_variance);
    forecast.memory =
        memory.value.mean + rates.memory_learning * std::log(1.0 + memory.results.count);
  } else {
    memory = {.value = {0, rates.memory_variance}, .first_seconds = seconds};
  }
  forecast.memory_variance = memory.value.variance;
  forecast.drift = outlook.general.drift.mean + rates.general_learning * std::log(1 + last_.step);
  forecast.form = outlook.general.form.mean;
  Gaussian ability{
      forecast.drift + forecast.form + forecast.memory,
      outlook.general.drift.variance + outlook.general.form.variance + memory.value.variance};
  outlook.concepts.clear();
  double heaviest = 0;
  for (const auto& [dimension, weight] : curve.relevance) {
    const Moved& moved = outlook.concepts.emplace_back(ConceptAt(dimension, seconds));
    const ConceptState& state = moved.state;
    const Eigen::Vector2d parts = state.offset + state.slopes.transpose() * traits_;
    forecast.lasting += weight * parts(0);
    forecast.fresh += weight * parts(1);
    ability.mean += weight * (parts.sum() + moved.trend);
    ability.variance += weight * weight * state.covariance.sum();
    forecast.direction += weight * (state.slopes.col(0) + state.slopes.col(1));
    forecast.practice += weight * moved.practice;
    forecast.absence += weight * moved.absence;
    forecast.concept_pause += weight * moved.pause;
    forecast.concept_steps += weight * moved.steps;
    if (weight > heaviest) {
      heaviest = weight;
      forecast.in_concept = state.results;
    }
  }
  forecast.ability = ability;
  forecast.direction *= curve.discrimination;
  if (uses_styles_) {
    const auto style = Eigen::Matrix<double, kStyleCount, 1>::Map(curve.style.data());
    forecast.direction.tail<kStyleCount>() += style;
    forecast.style = style.dot(traits_.tail<kStyleCount>());
  }
  outlook.link.noalias() = trait_covariance_.lazyProduct(forecast.direction);
  forecast.shared_variance = forecast.direction.dot(outlook.link);
  forecast.logit = curve.Logit(ability);
  forecast.logit.mean += forecast.style;
  forecast.logit.variance += forecast.shared_variance;
  forecast.pause = seconds - last_.seconds;
  forecast.last_pause = last_pause_;
  forecast.overall = results_;
  forecast.at_exercise = memory.results;
  return forecast;
}

Forecast Filter::Look(const Observation& upcoming) const {
  Outlook outlook;
  return Look(upcoming, outlook);
}

Forecast Filter::Add(const Observation& observation) {
  const Rates& rates = dynamics_->rates;
  Outlook& outlook = scratch_;
  const Forecast forecast = Look(observation, outlook);
  const ResponseCurve& curve = *observation.curve;
  const Innovation news = InnovationOf(forecast.logit, observation.score);
  const double error = news.slope;

  const double scale = 1 / (1 - news.information * forecast.shared_variance);
  const Innovation given_traits{
      scale * (news.slope + news.information * forecast.direction.dot(traits_)),
      scale * news.information};
  double heaviest = 0;
  for (const ConceptWeight& part : curve.relevance) heaviest = std::max(heaviest, part.weight);
  for (size_t i = 0; i < curve.relevance.size(); ++i) {
    const auto& [dimension, weight] = curve.relevance[i];
    ConceptState& state = outlook.concepts[i].state;
    const Eigen::Vector2d link = curve.discrimination * weight * state.covariance.rowwise().sum();
    state.offset += given_traits.slope * link;
    state.slopes.noalias() -= forecast.direction * (given_traits.information * link).transpose();
    state.covariance.noalias() -= given_traits.information * link * link.transpose();
    const double share = weight / heaviest;
    state.practice += share;
    state.offset(1) += share * rates.fresh_boost;
    state.covariance(0, 0) += share * rates.lasting_per_answer;
    state.covariance(1, 1) += share * rates.fresh_renewal;
    state.last = outlook.now;
    state.results.Add(observation.score, error);
    if (places_[dimension] < 0) {
      places_[dimension] = static_cast<int>(concepts_.size());
      concepts_.push_back(state);
    } else {
      concepts_[places_[dimension]] = state;
    }
  }
  traits_ += news.slope * outlook.link;
  trait_covariance_.noalias() -=
      (news.information * outlook.link).lazyProduct(outlook.link.transpose());
  general_ = outlook.general;
  Update(general_.drift, curve.discrimination, news);
  Update(general_.form, curve.discrimination, news);
  Memory& memory = outlook.memory;
  Update(memory.value, curve.discrimination, news);
  memory.value.mean += rates.memory_boost;
  memory.value.variance += rates.memory_renewal;
  memory.last = outlook.now;
  memory.results.Add(observation.score, error);
  memories_[observation.exercise] = memory;
  results_.Add(observation.score, error);
  last_ = outlook.now;
  last_pause_ = forecast.pause;
  now_ = last_.seconds;
  if (observation.time.is_given) {
    last_given_ = observation.time.IfGiven();
    seconds_at_last_given_ = last_.seconds;
  }
  return forecast;
}

void Filter::WaitUntil(AsOf at) {
  now_ = at ? std::max(SecondsAt(*at), last_.seconds) : last_.seconds;
}

Filter::Conditional Filter::AbilityGivenTraits(int dimension, double seconds) const {
  const Moved moved = ConceptAt(
      dimension,
      std::max(seconds, places_[dimension] < 0 ? 0 : concepts_[places_[dimension]].last.seconds));
  return {moved.state.offset.sum() + moved.trend, moved.state.slopes.rowwise().sum(),
          moved.state.covariance.sum()};
}

Gaussian Filter::CommonAt(double seconds) const {
  const Gaussian drift = GeneralAt(seconds).drift;
  return {drift.mean + dynamics_->rates.general_learning * std::log(1 + last_.step),
          drift.variance};
}

Gaussian Filter::Ability(int dimension, AsOf at) const {
  const double seconds = at ? SecondsAt(*at) : last_.seconds;
  const Conditional own = AbilityGivenTraits(dimension, seconds);
  const Gaussian common = CommonAt(seconds);
  return {common.mean + own.offset + own.slope.dot(traits_),
          common.variance + own.variance + own.slope.dot(trait_covariance_ * own.slope)};
}

std::vector<Gaussian> Filter::MeanAbilities(const ConceptTree& tree) const {
  std::vector<Conditional> sums(tree.node_count(), {0, Traits::Zero(), 0});
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const Conditional own = AbilityGivenTraits(leaf, now_);
    for (const int node : tree.PathTo(tree.NodeOfLeaf(leaf))) {
      Conditional& sum = sums[node];
      sum = {sum.offset + own.offset, sum.slope + own.slope, sum.variance + own.variance};
    }
  }
  const Gaussian common = CommonAt(now_);
  std::vector<Gaussian> abilities(tree.node_count());
  for (int node = 0; node < tree.node_count(); ++node) {
    const Conditional& sum = sums[node];
    const auto count = static_cast<double>(tree.LeavesUnder(node).size());
    const double variance = sum.variance + sum.slope.dot(trait_covariance_.lazyProduct(sum.slope));
    abilities[node] = {common.mean + (sum.offset + sum.slope.dot(traits_)) / count,
                       common.variance + variance / (count * count)};
  }
  return abilities;
}

Eigen::VectorXd Filter::Mean() const {
  const int size = static_cast<int>(places_.size());
  const double common = CommonAt(now_).mean;
  Eigen::VectorXd mean(size + kStyleCount);
  for (int dimension = 0; dimension < size; ++dimension) {
    const Conditional own = AbilityGivenTraits(dimension, now_);
    mean(dimension) = common + own.offset + own.slope.dot(traits_);
  }
  mean.tail<kStyleCount>() = traits_.tail<kStyleCount>();
  return mean;
}

Eigen::MatrixXf Filter::Covariance() const {
  const int size = static_cast<int>(places_.size());
  Eigen::MatrixXf slopes(kTraitCount, size);
  Eigen::MatrixXf covariance =
      Eigen::MatrixXf::Constant(size, size, static_cast<float>(CommonAt(now_).variance));
  for (int dimension = 0; dimension < size; ++dimension) {
    const Conditional own = AbilityGivenTraits(dimension, now_);
    slopes.col(dimension) = own.slope.cast<float>();
    covariance(dimension, dimension) += static_cast<float>(own.variance);
  }
  covariance.noalias() += slopes.transpose() * (trait_covariance_.cast<float>() * slopes);
  return covariance;
}

}  // namespace cogd
