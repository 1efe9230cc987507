#pragma once

// The prior a ~ N(1, 0.3²) on an exercise's discrimination, and the bounds that it is kept in.
namespace cogd {

inline constexpr double kDiscriminationMean = 1;
inline constexpr double kDiscriminationVariance = 0.3 * 0.3;
inline constexpr double kMinDiscrimination = 0.15;
inline constexpr double kMaxDiscrimination = 4;

}  // namespace cogd
