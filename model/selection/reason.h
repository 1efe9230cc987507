#pragma once

#include <cstdint>
#include <optional>

namespace cogd {

// Why an exercise is selected. selection.proto describes each kind.
struct Reason {
  enum class Kind : uint8_t {
    kInformative,
    kWeak,
    kReview,
    kReady,
    kStepBack,
    kNewExercise,
    kBlocked
  };

  Kind kind;
  std::optional<int> leaf;        // The concept that it is about.
  std::optional<int> stuck_leaf;  // For a step back.
};

}  // namespace cogd
