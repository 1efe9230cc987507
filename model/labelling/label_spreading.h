#pragma once

namespace cogd {

// Labels spread over the links between exercises as F = α S F + Y.
inline constexpr float kSpread = 0.9;  // α
inline constexpr int kSpreadSteps = 20;

}  // namespace cogd
