#pragma once

#include <cmath>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/forecast.h"

// The parts of a student's ability, and how each moves between answers. With the default rates,
// nothing moves. T is a double, or a Jet to get the derivatives by the rates.
namespace cogd {

// A point in one student's history.
struct Moment {
  double answers = 0;  // How many there have been, with the one at this moment.
  double seconds = 0;  // Since an arbitrary start.
};

template <typename T>
Gap<T> GapBetween(const BasicRates<T>& rates, Moment earlier, Moment later) {
  using std::log;
  const double answers = log(1 + later.answers - earlier.answers);
  const double seconds = later.seconds - earlier.seconds;
  if (seconds <= 0) return {answers};
  return {answers, log(1 + seconds / rates.short_pause), log(1 + seconds / rates.long_pause)};
}

// A part that returns to zero keeps exp(-decay) of its mean, and regains its resting variance.
template <typename T>
void Decay(BasicGaussian<T>& part, const T& decay, const T& resting_variance) {
  using std::exp;
  const T kept = exp(-decay);
  part.mean *= kept;
  part.variance = resting_variance + kept * kept * (part.variance - resting_variance);
}

template <typename T>
struct GeneralState {
  BasicGaussian<T> drift;
  BasicGaussian<T> form;

  // Moves it on to the next answer.
  void Advance(const BasicRates<T>& rates, const Gap<T>& gap) {
    drift.variance += rates.drift_per_answer + rates.drift_per_pause * gap.absence;
    Decay<T>(form, rates.form_decay_per_answer + rates.form_decay_per_pause * gap.pause,
             rates.form_variance);
  }
};

// Given the traits g and its chapter's value c, a concept's lasting and fresh parts are
// N(offset + slopesᵀ g + on_parent c, covariance). Keeping them in this form lets an answer to one
// concept inform all others without visiting them. A chapter has only a lasting part, and is still.
template <typename T>
struct PartState {
  using Pair = Eigen::Matrix<T, 2, 1>;

  Pair offset = Pair::Zero();
  Eigen::Matrix<T, kTraitCount, 2> slopes = decltype(slopes)::Zero();
  Pair on_parent = Pair::UnitX();
  Eigen::Matrix<T, 2, 2> covariance = decltype(covariance)::Zero();
  double attempts = 0;
  Moment last;
  RecentResults results;

  static PartState Start(const Population& population, const BasicRates<T>& rates, int part) {
    PartState state;
    const double variance = population.parts[part].variance;
    if (part >= population.dimension_count()) {
      state.covariance(0, 0) = rates.shared_scale * rates.shared_scale * variance;
      return state;
    }
    for (int factor = 0; factor < kFactorCount; ++factor) {
      state.slopes(factor, 0) = rates.shared_scale * population.loadings[part](factor);
    }
    state.covariance(0, 0) = rates.own_scale * variance + rates.own_floor;
    state.covariance(1, 1) = rates.fresh_variance;
    return state;
  }

  // The logarithm that the rate of learning multiplies.
  T Practice(const BasicRates<T>& rates) const {
    using std::log;
    return log(1 + rates.learning_pace * attempts);
  }

  void Advance(const BasicRates<T>& rates, const Gap<T>& gap) {
    using std::exp;
    const T kept =
        exp(-rates.fresh_decay_per_answer * gap.answers - rates.fresh_decay_per_pause * gap.pause);
    offset(1) *= kept;
    slopes.col(1) *= kept;
    on_parent(1) *= kept;
    covariance(0, 0) += rates.lasting_per_pause * gap.absence;
    covariance(0, 1) = covariance(1, 0) *= kept;
    covariance(1, 1) =
        rates.fresh_variance + kept * kept * (covariance(1, 1) - rates.fresh_variance);
  }

  // `share` is 1 for the exercise's most relevant concept, and less for the others.
  void Practise(const BasicRates<T>& rates, double share, double score) {
    attempts += share;
    offset(1) += share * score * rates.fresh_boost;
    covariance(0, 0) += share * rates.lasting_per_answer;
    covariance(1, 1) += share * rates.fresh_renewal;
  }
};

// What learning and forgetting add to a concept's mean.
template <typename T>
T Trend(const BasicRates<T>& rates, ConceptDynamics own, const T& practice, const Gap<T>& gap) {
  return (rates.learning + own.learning) * practice -
         rates.forgetting * (1 + own.forgetting) * gap.absence;
}

// What a student has of one exercise beyond its concepts. It absorbs retries.
template <typename T>
struct MemoryState {
  BasicGaussian<T> value;
  Moment first;
  Moment last;
  RecentResults results;

  void Advance(const BasicRates<T>& rates, const Gap<T>& gap) {
    Decay<T>(value,
             rates.memory_decay_per_answer * gap.answers + rates.memory_decay_per_pause * gap.pause,
             rates.memory_variance);
  }

  void Practise(const BasicRates<T>& rates) {
    value.mean += rates.memory_boost;
    value.variance += rates.memory_renewal;
  }
};

}  // namespace cogd
