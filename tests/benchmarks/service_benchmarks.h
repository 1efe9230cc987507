#pragma once

namespace cogd {

// Each prints its figures. docs/figures.md gives their method.
void BenchmarkServing();
void BenchmarkLearning();  // The second half of BenchmarkServing.
void BenchmarkHttp();
void BenchmarkJobs();
void BenchmarkGroups();
void BenchmarkIsolation();
void BenchmarkMemory();
void BenchmarkIngestion();
void BenchmarkWrites();  // The first part of BenchmarkIngestion.
void BenchmarkOverload();

}  // namespace cogd
