#pragma once

#include <string>

namespace cogd {

// Each prints its figures. docs/figures.md gives their method.
void BenchmarkHttp();
void BenchmarkStatements();
void BenchmarkJobs();
void BenchmarkGroups();
void BenchmarkLists();
void BenchmarkIsolation();
void BenchmarkMemory();
void BenchmarkIngestion();
void BenchmarkWrites();  // The first part of BenchmarkIngestion.
void BenchmarkOverload();
void BenchmarkLargeCourse();

// Unless `other` is empty, it is the program of another release, which takes turns with this build.
void BenchmarkServing(const std::string& other);
void BenchmarkCapacity(const std::string& other);
void BenchmarkLearning(const std::string& other);  // The second half of BenchmarkServing.

}  // namespace cogd
