#include <cstdlib>
#include <exception>
#include <iostream>

#include <absl/log/initialize.h>

#include "cli/flags/command_line.h"

int main(int argc, char** argv) try {
  absl::InitializeLog();
  // Idle OpenMP threads, here and in the trainer, would otherwise spin for 200 ms after each loop.
  setenv("KMP_BLOCKTIME", "200us", /*replace=*/0);
  return cogd::CommandLine().Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "cogd: " << error.what() << '\n';
  return EXIT_FAILURE;
}
