#pragma once

namespace cogd {

// Each prints its figures. docs/figures.md gives their method.
void BenchmarkServing();
void BenchmarkIngestion();
void BenchmarkOverload();

}  // namespace cogd
