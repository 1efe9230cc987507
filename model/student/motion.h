#pragma once

#include <cmath>

#include <Eigen/Core>

#include "model/parameters/dynamics.h"
#include "model/student/forecast.h"

// The parts of a student's ability, and how each moves between answers.
namespace cogd {

// A point in one student's history.
struct Moment {
  double answers = 0;  // How many there have been, with the one at this moment.
  double seconds = 0;  // Since an arbitrary start.
};

Gap GapBetween(const Rates& rates, Moment earlier, Moment later);

struct GeneralState {
  Gaussian drift;
  Gaussian form;

  static GeneralState Start(const Rates& rates) {
    return {{rates.start_level, 0}, {0, rates.form_variance}};
  }
  // Moves it on to the next answer.
  void Wait(const Rates& rates, Gap gap);
};

// Given the traits g, a concept's lasting and fresh parts are N(offset + slopesᵀ g, covariance).
// Keeping them in this form lets an answer to one concept inform all others without visiting them.
struct ConceptState {
  Eigen::Vector2d offset = Eigen::Vector2d::Zero();
  Eigen::Matrix<double, kTraitCount, 2> slopes = decltype(slopes)::Zero();
  Eigen::Matrix2d covariance;
  double attempts = 0;
  Moment last;
  RecentResults results;

  static ConceptState Start(const Rates& rates, const ConceptDynamics& own);
  double Practice(const Rates& rates) const { return std::log(1 + rates.learning_pace * attempts); }
  void Wait(const Rates& rates, Gap gap);
  // `share` is 1 for the exercise's most relevant concept, and less for the others.
  void Practise(const Rates& rates, double share, double score);
};

// What learning and forgetting add to a concept's mean.
double Trend(const Rates& rates, const ConceptDynamics& own, double practice, Gap gap);

// What a student has of one exercise beyond its concepts. It absorbs retries.
struct MemoryState {
  Gaussian value;
  Moment first;
  Moment last;
  RecentResults results;

  void Wait(const Rates& rates, Gap gap);
  void Practise(const Rates& rates);
};

}  // namespace cogd
