#include "tests/benchmarks/service_benchmarks.h"

#include <cstdlib>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> benchmarks = {{"--serving", cogd::BenchmarkServing},
                                                        {"--learning", cogd::BenchmarkLearning},
                                                        {"--ingestion", cogd::BenchmarkIngestion},
                                                        {"--overload", cogd::BenchmarkOverload}};
  if (argc != 2 || !benchmarks.contains(argv[1])) {
    throw std::invalid_argument("give one of --serving, --learning, --ingestion and --overload");
  }
  benchmarks.at(argv[1])();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
