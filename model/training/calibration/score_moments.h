#pragma once

#include <cmath>

#include "model/parameters/exercise_statistics.h"

namespace cogd {

// Adds up how one exercise's scores vary with its students' abilities.
class ScoreMoments {
 public:
  void Add(double ability, double score) {
    count_ += 1;
    abilities_ += ability;
    squares_ += ability * ability;
    scores_ += score;
    products_ += ability * score;
  }

  // The slope is one Newton step of a logistic regression, from a flat curve.
  void Summarise(ExerciseStatistics& statistics) const {
    constexpr double kMinInformation = 1e-6;
    if (count_ == 0) return;
    const double chance = (scores_ + 1) / (count_ + 2);
    const double spread = squares_ - abilities_ * abilities_ / count_;
    const double information = chance * (1 - chance) * spread + kMinInformation;
    statistics.mean_score = static_cast<float>(scores_ / count_);
    statistics.slope =
        static_cast<float>((products_ - abilities_ * scores_ / count_) / information);
    statistics.slope_error = static_cast<float>(1 / std::sqrt(information));
  }

 private:
  double count_ = 0;
  double abilities_ = 0;
  double squares_ = 0;
  double scores_ = 0;
  double products_ = 0;
};

}  // namespace cogd
