#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/belief.h"
#include "model/student/forecast.h"
#include "model/student/motion.h"

namespace cogd {

// Follows a student whose ability changes, one answer at a time (a Kalman filter). An answer costs
// the same however many concepts and earlier answers there are.
//
// As a Belief it covers general ability and each concept's lasting and fresh parts. The day's form
// and the memory of exercises enter forecasts only.
class Filter final : public Belief {
 public:
  enum class Styles : uint8_t { kIgnored, kUsed };

  // `dynamics`, and the curves of the observations, must outlive this.
  Filter(const Dynamics& dynamics, Styles styles);

  // What to expect if this were the next answer.
  Forecast Look(const Observation& upcoming) const;
  // Takes in the next answer, and returns what was expected of it.
  Forecast Add(const Observation& observation);
  // Sets the time that the Belief is about. It is never earlier than the last answer.
  void WaitUntil(AsOf at);

  Gaussian Ability(int dimension, AsOf at) const;
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override;
  Eigen::VectorXd Mean() const override;
  Eigen::MatrixXf Covariance() const override;

  const Traits& traits() const { return traits_; }
  const TraitCovariance& trait_covariance() const { return trait_covariance_; }

 private:
  // The parts that one answer depends on, moved on to its moment.
  struct Outlook {
    Moment now;
    GeneralState general;
    MemoryState memory;
    std::vector<ConceptState> concepts;  // In the order of the exercise's relevance.
    Traits link;                         // The covariance of the traits with the logit.
  };
  // Given the traits g, a dimension's ability apart from the drift is N(offset + slope · g,
  // variance).
  struct Conditional {
    double offset;
    Traits slope;
    double variance;
  };

  double SecondsAt(int64_t unix_micros) const;
  // Sets `state` to the dimension's at that moment, and returns the gap since its last practice.
  Gap MoveConcept(int dimension, Moment now, ConceptState& state) const;
  Forecast Look(const Observation& upcoming, Outlook& outlook) const;
  void UpdateConcepts(const Forecast& forecast, double score, Innovation news);
  Conditional AbilityGivenTraits(int dimension, double seconds) const;
  Gaussian DriftAt(double seconds) const;

  const Dynamics* dynamics_;
  bool uses_styles_;
  Traits traits_ = Traits::Zero();
  TraitCovariance trait_covariance_ = TraitCovariance::Identity();
  GeneralState general_;
  std::vector<int> places_;  // By dimension: where it is in `concepts_`, or -1 if never practised.
  std::vector<ConceptState> concepts_;
  std::unordered_map<int64_t, MemoryState> memories_;  // By exercise.
  RecentResults results_;

  // The student's own clock advances by the real pause where an answer has a time, and by the
  // typical pause where it has none. The last given time ties that clock to the calendar.
  Moment last_;
  double last_pause_ = 0;
  const ResponseCurve* last_curve_ = nullptr;
  AsOf last_given_;
  double seconds_at_last_given_ = 0;
  double belief_seconds_ = 0;

  Outlook outlook_;  // Kept so that Add does not allocate.
};

}  // namespace cogd
