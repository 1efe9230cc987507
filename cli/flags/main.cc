#include <cstdlib>
#include <exception>
#include <iostream>

#include <absl/log/initialize.h>

#include "cli/flags/command_line.h"

int main(int argc, char** argv) try {
  absl::InitializeLog();
  return cogd::CommandLine().Run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "cogd: " << error.what() << '\n';
  return EXIT_FAILURE;
}
