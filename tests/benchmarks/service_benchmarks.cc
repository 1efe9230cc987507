#include "tests/benchmarks/service_benchmarks.h"

#include <cstdlib>
#include <iostream>
#include <map>
#include <ranges>
#include <stdexcept>
#include <string>

#include <absl/strings/str_join.h>

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> benchmarks = {
      {"--serving", cogd::BenchmarkServing},     {"--learning", cogd::BenchmarkLearning},
      {"--jobs", cogd::BenchmarkJobs},           {"--groups", cogd::BenchmarkGroups},
      {"--isolation", cogd::BenchmarkIsolation}, {"--memory", cogd::BenchmarkMemory},
      {"--ingestion", cogd::BenchmarkIngestion}, {"--writes", cogd::BenchmarkWrites},
      {"--overload", cogd::BenchmarkOverload},   {"--http", cogd::BenchmarkHttp}};
  if (argc != 2 || !benchmarks.contains(argv[1])) {
    throw std::invalid_argument("give one of " + absl::StrJoin(std::views::keys(benchmarks), ", "));
  }
  benchmarks.at(argv[1])();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
