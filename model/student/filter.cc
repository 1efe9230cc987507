#include "model/student/filter.h"

#include "model/student/filter_step.h"

namespace cogd {

template class BasicFilter<double>;

Moment Filter::MomentAt(AsOf at) const {
  return {last_.answers + 1, at ? SecondsAt(*at) : last_.seconds};
}

// The border's general term is the drift, which every dimension has in full.
Belief::Node Filter::NodeAt(int part, Moment now) const {
  PartState<double> state;
  const Gap<double> gap = MovePart(part, now, state);
  Belief::Node node{.offset = state.offset.sum(),
                    .kept = state.on_parent.sum(),
                    .variance = state.covariance.sum()};
  const bool is_dimension = part < model_->population.dimension_count();
  const Traits<double> slope = state.slopes.rowwise().sum();
  node.slope << slope.head<kFactorCount>(), is_dimension ? 1 : 0, slope.tail<kStyleCount>();
  if (is_dimension && state.attempts > 0) {
    node.offset += Trend(*rates_, model_->dynamics.Of(part), state.Practice(*rates_), gap);
  }
  return node;
}

Gaussian Filter::DriftAt(Moment now) const {
  GeneralState<double> general = general_;
  general.Advance(*rates_, GapBetween(*rates_, last_, now));
  return general.drift;
}

Belief Filter::BeliefAt(AsOf at) const {
  const Moment now = MomentAt(at);
  Belief belief(model_->population);
  belief.nodes.reserve(places_.size() + 1);
  for (int part = 0; part < std::ssize(places_); ++part) {
    belief.places[part] = part + 1;
    belief.nodes.push_back(NodeAt(part, now));
  }
  const auto traits = Eigen::ArrayXi::NullaryExpr(kTraitCount, [](Eigen::Index trait) {
                        return static_cast<int>(trait < kFactorCount ? trait : trait + 1);
                      }).eval();
  belief.mean(traits) = traits_;
  belief.covariance(traits, traits) = trait_covariance_;
  const Gaussian drift = DriftAt(now);
  belief.mean(Belief::kGeneral) = drift.mean;
  belief.covariance(Belief::kGeneral, Belief::kGeneral) = drift.variance;
  belief.joint_mean = belief.mean;
  belief.joint_covariance = belief.covariance;
  return belief;
}

Gaussian Filter::AbilityAfter(int dimension, double seconds) const {
  const Moment now = MomentAt({});
  const double pause = GapBetween(*rates_, {}, {.seconds = seconds}).pause;
  const Eigen::Vector2d kept(1, std::exp(-rates_->fresh_decay_per_pause * pause));
  Gaussian ability = DriftAt(now);
  Traits<double> slope = Traits<double>::Zero();
  double weight = 1;
  PartState<double> state;
  for (int part = dimension; part != Population::kNoParent;
       part = model_->population.parts[part].parent) {
    const Gap<double> gap = MovePart(part, now, state);
    if (part == dimension) {
      ability.mean += Trend(*rates_, model_->dynamics.Of(part), state.Practice(*rates_), gap);
    }
    ability.mean += weight * state.offset.dot(kept);
    ability.variance += weight * weight * kept.dot(state.covariance * kept);
    slope += weight * state.slopes * kept;
    weight *= state.on_parent.dot(kept);
  }
  return {ability.mean + slope.dot(traits_),
          ability.variance + slope.dot(trait_covariance_.lazyProduct(slope))};
}

}  // namespace cogd
