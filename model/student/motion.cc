#include "model/student/motion.h"

#include <algorithm>
#include <cmath>

namespace cogd {
namespace {

// A part that returns to zero keeps this share of its mean, and regains its resting variance.
Gaussian Decayed(Gaussian value, double kept, double resting_variance) {
  return {kept * value.mean, std::lerp(resting_variance, value.variance, kept * kept)};
}

}  // namespace

Gap GapBetween(const Rates& rates, Moment earlier, Moment later) {
  const double answers = std::log(1 + later.answers - earlier.answers);
  const double seconds = later.seconds - earlier.seconds;
  if (seconds <= 0) return {answers};
  return {answers, std::log(1 + seconds / rates.short_pause),
          std::log(1 + seconds / rates.long_pause)};
}

void GeneralState::Wait(const Rates& rates, Gap gap) {
  drift.variance += rates.drift_per_answer + rates.drift_per_pause * gap.absence;
  form =
      Decayed(form, std::exp(-rates.form_decay_per_answer - rates.form_decay_per_pause * gap.pause),
              rates.form_variance);
}

ConceptState ConceptState::Start(const Rates& rates, const ConceptDynamics& own) {
  ConceptState state;
  state.slopes.col(0).head<kFactorCount>() = rates.shared_scale * own.loadings;
  state.covariance << rates.own_scale * own.own_variance + rates.own_floor, 0, 0,
      rates.fresh_variance;
  return state;
}

void ConceptState::Wait(const Rates& rates, Gap gap) {
  const double kept = std::exp(-rates.fresh_decay_per_answer * gap.answers -
                               rates.fresh_decay_per_pause * gap.pause);
  offset(1) *= kept;
  slopes.col(1) *= kept;
  covariance(0, 0) += rates.lasting_per_pause * gap.absence;
  covariance(0, 1) = covariance(1, 0) *= kept;
  covariance(1, 1) = std::lerp(rates.fresh_variance, covariance(1, 1), kept * kept);
}

void ConceptState::Practise(const Rates& rates, double share, double score) {
  attempts += share;
  offset(1) += share * score * rates.fresh_boost;
  covariance(0, 0) += share * rates.lasting_per_answer;
  covariance(1, 1) += share * rates.fresh_renewal;
}

double Trend(const Rates& rates, const ConceptDynamics& own, double practice, Gap gap) {
  return (rates.learning + own.learning) * practice -
         rates.forgetting * (1 + own.forgetting) * gap.absence;
}

void MemoryState::Wait(const Rates& rates, Gap gap) {
  value = Decayed(value,
                  std::exp(-rates.memory_decay_per_answer * gap.answers -
                           rates.memory_decay_per_pause * gap.pause),
                  rates.memory_variance);
}

void MemoryState::Practise(const Rates& rates) {
  value = {value.mean + rates.memory_boost, value.variance + rates.memory_renewal};
}

}  // namespace cogd
