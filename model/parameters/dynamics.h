#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <vector>

#include "model/parameters/corrector.h"

// How ability changes with practice and time. docs/model.md has the equations.
namespace cogd {

// What holds for the whole course. With the defaults nothing changes. A
// rate "per pause" multiplies log(1 + seconds / scale).
template <typename T>
struct BasicRates {
  // A new student's mean ability. Faster learning must be matched by a lower start, and fitting the
  // two together is far quicker than waiting for every difficulty to follow.
  T start_level = 0;
  // These rescale the factors, the concepts' own variances and the styles.
  T shared_scale = 1;
  T own_scale = 1;
  T own_floor = 0;  // Added to each concept's own variance.
  T style_variance = 1;

  // General ability drifts: its variance grows by these. Its mean has no trend, which could not be
  // told from the difficulty of the concepts that come late in a course.
  T drift_per_answer = 0;
  T drift_per_pause = 0;

  // The day's form returns to zero.
  T form_variance = 0;
  T form_decay_per_answer = 0;
  T form_decay_per_pause = 0;

  // The lasting part of a concept. Its variance grows by the first two. Its mean rises with
  // log(1 + pace × attempts), and falls with the pause since the last attempt.
  T lasting_per_answer = 0;
  T lasting_per_pause = 0;
  T learning = 0;
  T learning_pace = 0;
  T forgetting = 0;

  // The fresh part of a concept returns to zero. Each attempt adds the renewal to its variance, and
  // a right one adds the boost to its mean. A boost for wrong ones would turn failure into mastery.
  T fresh_variance = 0;
  T fresh_decay_per_answer = 0;
  T fresh_decay_per_pause = 0;
  T fresh_boost = 0;
  T fresh_renewal = 0;

  // The memory of one exercise moves like the fresh part. Here every attempt adds the boost, since
  // it shows the solution. The memory also rises for good with log(1 + attempts).
  T memory_variance = 0;
  T memory_decay_per_answer = 0;
  T memory_decay_per_pause = 0;
  T memory_boost = 0;
  T memory_renewal = 0;
  T memory_learning = 0;

  // The scales of pauses, in seconds: for the parts that return to zero, and for the lasting ones.
  T short_pause = 60;
  T long_pause = 3600;

  bool operator==(const BasicRates&) const = default;
};
using Rates = BasicRates<double>;

enum class RateKind : uint8_t {
  kStart,   // Holds even if nothing changes.
  kChange,  // Acts from answer to answer.
  kPause,   // Acts over time.
  kScale,   // Of time.
};

template <typename T>
struct RateField {
  std::string_view name;  // In the model's bytes.
  T BasicRates<T>::* member;
  RateKind kind;
  double start;  // Where fitting starts, and what a course with few answers stays near.
  bool may_be_negative = false;
  // The most that fitting may give it. Left free, the bounded rates would fit the echo of an answer
  // that was shown seconds ago, and one answer would then look like mastery.
  double max = std::numeric_limits<double>::infinity();
};

// Format 4 has the rates in this order, so new ones go last.
template <typename T = double>
inline constexpr auto kRateFields = std::to_array<RateField<T>>({
    {"start_level", &BasicRates<T>::start_level, RateKind::kStart, 0, true},
    {"shared_scale", &BasicRates<T>::shared_scale, RateKind::kStart, 1},
    {"own_scale", &BasicRates<T>::own_scale, RateKind::kStart, 1},
    {"own_floor", &BasicRates<T>::own_floor, RateKind::kStart, 0.05},
    {"style_variance", &BasicRates<T>::style_variance, RateKind::kStart, 1},
    {"drift_per_answer", &BasicRates<T>::drift_per_answer, RateKind::kChange, 1e-3},
    {"drift_per_pause", &BasicRates<T>::drift_per_pause, RateKind::kPause, 1e-3},
    {"form_variance", &BasicRates<T>::form_variance, RateKind::kChange, 0.15},
    {"form_decay_per_answer", &BasicRates<T>::form_decay_per_answer, RateKind::kChange, 0.1},
    {"form_decay_per_pause", &BasicRates<T>::form_decay_per_pause, RateKind::kPause, 0.05},
    {"lasting_per_answer", &BasicRates<T>::lasting_per_answer, RateKind::kChange, 0.01},
    {"lasting_per_pause", &BasicRates<T>::lasting_per_pause, RateKind::kPause, 0.01},
    {"learning", &BasicRates<T>::learning, RateKind::kChange, 0, true},
    {"learning_pace", &BasicRates<T>::learning_pace, RateKind::kChange, 1, false, 1},
    {"forgetting", &BasicRates<T>::forgetting, RateKind::kPause, 0.02},
    {"fresh_variance", &BasicRates<T>::fresh_variance, RateKind::kChange, 0.2},
    {"fresh_decay_per_answer", &BasicRates<T>::fresh_decay_per_answer, RateKind::kChange, 0.2},
    {"fresh_decay_per_pause", &BasicRates<T>::fresh_decay_per_pause, RateKind::kPause, 0.05},
    {"fresh_boost", &BasicRates<T>::fresh_boost, RateKind::kChange, 0.1, false,
     std::numbers::ln2},  // Twice the odds.
    {"fresh_renewal", &BasicRates<T>::fresh_renewal, RateKind::kChange, 0.01},
    {"memory_variance", &BasicRates<T>::memory_variance, RateKind::kChange, 0.3},
    {"memory_decay_per_answer", &BasicRates<T>::memory_decay_per_answer, RateKind::kChange, 0.1},
    {"memory_decay_per_pause", &BasicRates<T>::memory_decay_per_pause, RateKind::kPause, 0.05},
    {"memory_boost", &BasicRates<T>::memory_boost, RateKind::kChange, 0, true},
    {"memory_renewal", &BasicRates<T>::memory_renewal, RateKind::kChange, 0.05},
    {"memory_learning", &BasicRates<T>::memory_learning, RateKind::kChange, 0, true},
    {"short_pause", &BasicRates<T>::short_pause, RateKind::kScale, 60},
    {"long_pause", &BasicRates<T>::long_pause, RateKind::kScale, 3600},
});
static_assert(sizeof(Rates) == kRateFields<>.size() * sizeof(double));

// What holds for one dimension of θ.
struct ConceptDynamics {
  double learning = 0;    // Added to the course's rate.
  double forgetting = 0;  // The course's rate is multiplied by 1 plus this.

  bool operator==(const ConceptDynamics&) const = default;
};

// The transition from one answer to the next. The default does nothing, as in an exam.
struct Dynamics {
  Rates rates;
  double typical_pause = 0;               // Seconds assumed before an answer that has no time.
  std::vector<ConceptDynamics> concepts;  // By dimension of θ, or empty if all are alike.
  Corrector corrector;

  bool IsStill() const { return rates == Rates{}; }
  ConceptDynamics Of(int dimension) const {
    return concepts.empty() ? ConceptDynamics{} : concepts[dimension];
  }
  bool operator==(const Dynamics&) const = default;
};

}  // namespace cogd
