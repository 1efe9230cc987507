#pragma once

#include <span>

#include "tests/benchmarks/installation.h"

namespace cogd {

// Times calls about students who have just answered, by the length of their histories, and batches
// by their order. The installations take turns.
void BenchmarkHistories(std::span<const TrainedInstallation* const> installations);

}  // namespace cogd
