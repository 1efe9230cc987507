#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Core>

#include "model/student/belief.h"
#include "model/student/forecast.h"
#include "model/student/observation.h"
#include "model/student/shared_map.h"
#include "model/student/transition.h"

namespace cogd {

// Follows a student one answer at a time, from the population's prior and through the transition (a
// Kalman filter). An answer costs the same however many concepts and earlier answers there are.
// filter_step.h has the code.
template <typename T>
class BasicFilter {
 public:
  using TraitCovariance = Eigen::Matrix<T, kTraitCount, kTraitCount>;

  // `rates` take the place of the model's. Both, and the observations' curves, must outlive this.
  BasicFilter(const Model& model, const BasicRates<T>& rates, Styles styles);

  // What to expect if this were the next answer.
  BasicForecast<T> Predict(const Observation& upcoming) const;
  // Takes in the next answer, and returns what was expected of it.
  BasicForecast<T> Add(const Observation& observation);

  const Traits<T>& traits() const { return traits_; }
  const TraitCovariance& trait_covariance() const { return trait_covariance_; }

 protected:
  // A part of the population that an answer depends on.
  struct Term {
    int part = 0;
    int parent = -1;  // Its place among the terms.
    PartState<T> state;
    T weight = 0;  // The logit's slope by the part, with the parts below it following.
  };
  // All that one answer depends on, moved on to its moment.
  struct PredictedState {
    Moment now;
    GeneralState<T> general;
    MemoryState<T> memory;
    std::vector<Term> terms;  // The exercise's concepts, in order, and then their chapters.
    Traits<T> link;           // The covariance of the traits with the logit.
  };

  double SecondsAt(int64_t unix_micros) const;
  // Sets `state` to the part's at that moment, and returns the gap since its last practice.
  Gap<T> MovePart(int part, Moment now, PartState<T>& state) const;
  void AddChapters(std::vector<Term>& terms) const;
  BasicForecast<T> Predict(const Observation& upcoming, PredictedState& predicted) const;
  void UpdateParts(const BasicForecast<T>& forecast, double score, const ScoreTerms<T>& innovation);

  const Model* model_;
  const BasicRates<T>* rates_;
  Styles styles_;
  Traits<T> traits_ = Traits<T>::Zero();
  TraitCovariance trait_covariance_ = TraitCovariance::Identity();
  GeneralState<T> general_;
  std::vector<int> places_;  // By part: where it is in `parts_`, or -1 if no answer touched it.
  std::vector<PartState<T>> parts_;
  SharedMap<int64_t, MemoryState<T>> memories_;  // By exercise.
  RecentResults results_;
  T last_innovation_ = 0;

  // The student's own clock advances by the real pause where an answer has a time, and by the
  // typical pause where it has none. The last given time ties that clock to the calendar.
  Moment last_;
  double last_pause_ = 0;
  const ResponseCurve* last_curve_ = nullptr;
  AsOf last_given_;
  double seconds_at_last_given_ = 0;

  PredictedState predicted_;  // Kept so that Add does not allocate.
};

extern template class BasicFilter<double>;

// With the model's own rates. Its beliefs cover general ability and each concept's lasting and
// fresh parts, and are never as of a time before the last answer. The day's form and the memory of
// exercises enter forecasts only.
class Filter : public BasicFilter<double> {
 public:
  Filter(const Model& model, Styles styles) : BasicFilter(model, model.dynamics.rates, styles) {}

  Belief BeliefAt(AsOf at) const;
  // Of one dimension as of the last answer, with as much of its fresh part as would outlast a week.
  // Where students learn at a stroke, much of what they keep is fitted as that part.
  static constexpr double kLastingSeconds = 86'400.0 * 7;
  Gaussian LastingAbility(int dimension) const { return AbilityAfter(dimension, kLastingSeconds); }
  // The same with what outlasts this many seconds.
  Gaussian AbilityAfter(int dimension, double seconds) const;

  // An estimate of the memory that it holds.
  size_t CountBytes() const {
    return places_.size() * sizeof(int) + parts_.capacity() * sizeof(PartState<double>) +
           predicted_.terms.capacity() * sizeof(Term) + memories_.CountBytes();
  }

 private:
  Moment MomentAt(AsOf at) const;
  Belief::Node NodeAt(int part, Moment now) const;
  Gaussian DriftAt(Moment now) const;
};

}  // namespace cogd
