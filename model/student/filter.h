#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/belief.h"

namespace cogd {

// A student's shared traits g: the factors of θ, followed by the styles.
inline constexpr int kTraitCount = kFactorCount + kStyleCount;
using Traits = Eigen::Matrix<double, kTraitCount, 1>;
using TraitCovariance = Eigen::Matrix<double, kTraitCount, kTraitCount>;

// Scores, and errors of prediction, averaged with weights that fall quickly and slowly.
struct RecentResults {
  float count = 0;
  float last = 0;
  float second_last = 0;
  float quick = 0;
  float slow = 0;
  float last_error = 0;
  float slow_error = 0;
  float successes = 0;

  void Add(double score, double error);
};

struct Forecast {
  const ResponseCurve* curve;
  Gaussian logit;
  Gaussian ability;
  Traits direction;
  double shared_variance;
  double style;
  double drift, form, lasting, fresh, memory, memory_variance;
  double practice, absence;
  double pause, concept_pause, concept_steps, exercise_pause, exercise_steps, last_pause;
  double exercise_span;
  RecentResults overall, in_concept, at_exercise;
};

class Filter final : public Belief {
 public:
  enum class Styles : uint8_t { kIgnored, kUsed };

  Filter(const Dynamics& dynamics, Styles styles);

  Forecast Look(const Observation& upcoming) const;
  Forecast Add(const Observation& observation);
  void WaitUntil(AsOf at);

  Gaussian Ability(int dimension, AsOf at) const;
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override;
  Eigen::VectorXd Mean() const override;
  Eigen::MatrixXf Covariance() const override;

  const Traits& traits() const { return traits_; }
  const TraitCovariance& trait_covariance() const { return trait_covariance_; }

 private:
  struct Moment {
    double step = 0;
    double seconds = 0;
  };
  struct ConceptState {
    Eigen::Vector2d offset;
    Eigen::Matrix<double, kTraitCount, 2> slopes;
    Eigen::Matrix2d covariance;
    double practice = 0;
    Moment last;
    RecentResults results;
  };
  struct Memory {
    Gaussian value;
    Moment last;
    double first_seconds = 0;
    RecentResults results;
  };
  struct General {
    Gaussian drift;
    Gaussian form;
  };
  struct Moved {
    ConceptState state;
    double trend = 0, practice = 0, absence = 0, pause = 0, steps = 0;
  };
  struct Conditional {
    double offset;
    Traits slope;
    double variance;
  };
  struct Outlook {
    Moment now;
    General general;
    Memory memory;
    std::vector<Moved> concepts;
    Traits link;
  };

  double SecondsAt(int64_t unix_micros) const;
  General GeneralAt(double seconds) const;
  Moved ConceptAt(int dimension, double seconds) const;
  Conditional AbilityGivenTraits(int dimension, double seconds) const;
  Gaussian CommonAt(double seconds) const;
  Forecast Look(const Observation& upcoming, Outlook& outlook) const;

  const Dynamics* dynamics_;
  bool uses_styles_;
  Traits traits_ = Traits::Zero();
  TraitCovariance trait_covariance_ = TraitCovariance::Identity();
  General general_;
  std::vector<int> places_;
  std::vector<ConceptState> concepts_;
  std::unordered_map<int64_t, Memory> memories_;
  RecentResults results_;
  Moment last_;
  double last_pause_ = 0;
  AsOf last_given_;
  double seconds_at_last_given_ = 0;
  double now_ = 0;
  Outlook scratch_;
};

}  // namespace cogd
