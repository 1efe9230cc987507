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
      {"--jobs", cogd::BenchmarkJobs},
      {"--groups", cogd::BenchmarkGroups},
      {"--lists", cogd::BenchmarkLists},
      {"--isolation", cogd::BenchmarkIsolation},
      {"--memory", cogd::BenchmarkMemory},
      {"--ingestion", cogd::BenchmarkIngestion},
      {"--writes", cogd::BenchmarkWrites},
      {"--overload", cogd::BenchmarkOverload},
      {"--http", cogd::BenchmarkHttp},
      {"--statements", cogd::BenchmarkStatements},
      {"--large-course", cogd::BenchmarkLargeCourse}};
  const std::map<std::string, void (*)(const std::string&)> comparisons = {
      {"--serving", cogd::BenchmarkServing},
      {"--learning", cogd::BenchmarkLearning},
      {"--capacity", cogd::BenchmarkCapacity}};
  if (argc == 2 && benchmarks.contains(argv[1])) {
    benchmarks.at(argv[1])();
  } else if ((argc == 2 || argc == 3) && comparisons.contains(argv[1])) {
    comparisons.at(argv[1])(argc == 3 ? argv[2] : "");
  } else {
    throw std::invalid_argument(
        "give --serving [COGD], --learning [COGD], --capacity [COGD] or one of " +
        absl::StrJoin(std::views::keys(benchmarks), ", "));
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
