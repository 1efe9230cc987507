#pragma once

#include <string>
#include <thread>
#include <vector>

namespace cogd {

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_megabytes = 0;
};

struct FitCommand {
  std::string folder;  // Has responses.csv, labels.csv and concepts.csv.
  std::vector<std::string> flags;
  std::string program = "cogd";
  unsigned threads = std::thread::hardware_concurrency();
};

// A whole `cogd fit`, from its start to its last file.
Cost TimeFit(const FitCommand& command);

// Runs that are compared should alternate, and each one's fastest count, because a shared machine's
// speed varies.
inline Cost Faster(const Cost& a, const Cost& b) { return a.seconds < b.seconds ? a : b; }

}  // namespace cogd
