#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include <Eigen/Core>

// How ability changes with practice and time. docs/dynamics.md has the equations.
namespace cogd {

// The concepts correlate through this many shared factors, so an answer costs the same however many
// concepts there are.
inline constexpr int kFactorCount = 8;

// What holds for the whole course. The defaults are where fitting starts, and what a course with
// few answers stays near. A rate "per pause" multiplies log(1 + seconds / scale).
struct Rates {
  // A new student's mean ability. Faster learning must be matched by a lower start, and fitting the
  // two together is far quicker than waiting for every difficulty to follow.
  double start_level = 0;
  // These rescale the factors, the concepts' own variances and the styles.
  double shared_scale = 1;
  double own_scale = 1;
  double own_floor = 0.05;  // Added to each concept's own variance.
  double style_variance = 1;

  // General ability drifts: its variance grows by these. Its mean has no trend, which could not be
  // told from the difficulty of the concepts that come late in a course.
  double drift_per_answer = 1e-3;
  double drift_per_pause = 1e-3;

  // The day's form returns to zero.
  double form_variance = 0.15;
  double form_decay_per_answer = 0.1;
  double form_decay_per_pause = 0.05;

  // The lasting part of a concept. Its variance grows by the first two. Its mean rises with
  // log(1 + pace × attempts), and falls with the pause since the last attempt.
  double lasting_per_answer = 0.01;
  double lasting_per_pause = 0.01;
  double learning = 0;
  double learning_pace = 1;
  double forgetting = 0.02;

  // The fresh part of a concept returns to zero. Each attempt adds the renewal to its variance, and
  // a right one adds the boost to its mean. A boost for wrong ones would turn failure into mastery.
  double fresh_variance = 0.2;
  double fresh_decay_per_answer = 0.2;
  double fresh_decay_per_pause = 0.05;
  double fresh_boost = 0.1;
  double fresh_renewal = 0.01;

  // The memory of one exercise moves like the fresh part. Here every attempt adds the boost, since
  // it shows the solution. The memory also rises for good with log(1 + attempts).
  double memory_variance = 0.3;
  double memory_decay_per_answer = 0.1;
  double memory_decay_per_pause = 0.05;
  double memory_boost = 0;
  double memory_renewal = 0.05;
  double memory_learning = 0;

  // The scales of pauses, in seconds: for the parts that return to zero, and for the lasting ones.
  double short_pause = 60;
  double long_pause = 3600;

  bool operator==(const Rates&) const = default;
};

struct RateField {
  enum class Kind : uint8_t {
    kStart,   // Holds even if nothing changes.
    kChange,  // Acts from answer to answer.
    kPause,   // Acts over time.
    kScale,   // Of time.
  };

  double Rates::* member;
  Kind kind;
  bool may_be_negative = false;
  // The most that fitting may give it. Left free, the bounded rates would fit the echo of an answer
  // that was shown seconds ago, and one answer would then look like mastery.
  double max = std::numeric_limits<double>::infinity();
};

// Every rate, in the order of the model's bytes.
inline constexpr auto kRateFields = [] {
  using enum RateField::Kind;
  return std::to_array<RateField>({
      {&Rates::start_level, kStart, true},
      {&Rates::shared_scale, kStart},
      {&Rates::own_scale, kStart},
      {&Rates::own_floor, kStart},
      {&Rates::style_variance, kStart},
      {&Rates::drift_per_answer, kChange},
      {&Rates::drift_per_pause, kPause},
      {&Rates::form_variance, kChange},
      {&Rates::form_decay_per_answer, kChange},
      {&Rates::form_decay_per_pause, kPause},
      {&Rates::lasting_per_answer, kChange},
      {&Rates::lasting_per_pause, kPause},
      {&Rates::learning, kChange, true},
      {&Rates::learning_pace, kChange, false, 1},
      {&Rates::forgetting, kPause},
      {&Rates::fresh_variance, kChange},
      {&Rates::fresh_decay_per_answer, kChange},
      {&Rates::fresh_decay_per_pause, kPause},
      {&Rates::fresh_boost, kChange, false, std::numbers::ln2},  // Twice the odds.
      {&Rates::fresh_renewal, kChange},
      {&Rates::memory_variance, kChange},
      {&Rates::memory_decay_per_answer, kChange},
      {&Rates::memory_decay_per_pause, kPause},
      {&Rates::memory_boost, kChange, true},
      {&Rates::memory_renewal, kChange},
      {&Rates::memory_learning, kChange, true},
      {&Rates::short_pause, kScale},
      {&Rates::long_pause, kScale},
  });
}();
static_assert(sizeof(Rates) == kRateFields.size() * sizeof(double));

// What holds for one dimension of θ.
struct ConceptDynamics {
  using Loadings = Eigen::Matrix<double, kFactorCount, 1>;

  // A new student's ability is loadings · factors, plus a part of its own with this variance.
  Loadings loadings = Loadings::Zero();
  double own_variance = 0;
  double learning = 0;    // Added to the course's rate.
  double forgetting = 0;  // The course's rate is multiplied by 1 plus this.

  bool operator==(const ConceptDynamics&) const = default;
};

// Small networks whose outputs are added to the logit of a predicted score. There are none if they
// did not help with held-out students.
struct Corrector {
  static constexpr int kInputCount = 54;
  using Inputs = Eigen::Matrix<float, kInputCount, 1>;

  struct Layer {
    Eigen::MatrixXf weights;  // Outputs by inputs.
    Eigen::VectorXf biases;

    bool operator==(const Layer&) const = default;
  };
  // A rectifier follows each layer but the last, which has one output.
  using Network = std::vector<Layer>;

  // Inputs are clamped to the range that training saw, since networks extrapolate badly.
  Inputs lowest = Inputs::Zero();
  Inputs highest = Inputs::Zero();
  std::vector<Network> networks;

  bool operator==(const Corrector&) const = default;
};

struct Dynamics {
  Rates rates;
  double typical_pause = 0;               // Seconds assumed before an answer that has no time.
  std::vector<ConceptDynamics> concepts;  // By dimension of θ.
  Corrector corrector;

  bool IsFinite() const;
  bool operator==(const Dynamics&) const = default;
};

}  // namespace cogd
