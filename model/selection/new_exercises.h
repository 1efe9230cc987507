#pragma once

#include <cstdint>
#include <span>

#include <Eigen/Core>

#include "model/selection/bank.h"
#include "model/selection/request.h"

// Gives a share of the picks to exercises that are not yet calibrated, so that they get answers.
namespace cogd {

// Unless it is an anchor, an exercise is new until it has this many answers.
inline constexpr int64_t kAnswersToCalibrate = 30;
inline constexpr double kDefaultNewExerciseShare = 0.1;

// Whether the pick that follows `answer_count` answers goes to a new exercise. Such picks are
// evenly spaced, from a start that the request's seed decides.
bool IsTurnOfNewExercise(const SelectionRequest& request, int64_t answer_count);

// Returns `merits` with minus infinity for each candidate that is calibrated, or is not on the
// request's concepts.
Eigen::ArrayXf KeepNewExercises(Eigen::ArrayXf merits, std::span<const int> candidates,
                                const Bank& bank, const SelectionRequest& request);

}  // namespace cogd
