#include "tests/benchmarks/fit_cost.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <absl/time/clock.h>

#include "tests/support/process.h"

namespace cogd {
namespace {

// The memory of a process and its children, or 0 once it has ended.
double ResidentMegabytes(pid_t id) {
  const std::string folder = "/proc/" + std::to_string(id);
  double pages = 0;
  std::istringstream(ReadFile(folder + "/statm")) >> pages >> pages;
  double megabytes = pages * static_cast<double>(getpagesize()) / (1 << 20);
  std::istringstream children(ReadFile(folder + "/task/" + std::to_string(id) + "/children"));
  for (pid_t child = 0; children >> child;) {
    std::istringstream(ReadFile("/proc/" + std::to_string(child) + "/statm")) >> pages >> pages;
    megabytes += pages * static_cast<double>(getpagesize()) / (1 << 20);
  }
  return megabytes;
}

double ChildrensCpuSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return absl::ToDoubleSeconds(absl::DurationFromTimeval(usage.ru_utime) +
                               absl::DurationFromTimeval(usage.ru_stime));
}

}  // namespace

Cost TimeFit(const FitCommand& command) {
  const auto& [folder, flags, program, threads] = command;
  const TempFolder out;
  std::vector<std::string> words = {"OMP_NUM_THREADS=" + std::to_string(threads), program, "fit",
                                    "--out", out / ""};
  for (const std::string kind : {"responses", "labels", "concepts"}) {
    words.insert(words.end(), {"--" + kind, std::filesystem::path(folder) / (kind + ".csv")});
  }
  words.insert(words.end(), flags.begin(), flags.end());

  Cost cost;
  const absl::Time start = absl::Now();
  const double cpu_before = ChildrensCpuSeconds();
  Process fit(words);
  std::jthread watcher([&cost, id = fit.id()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
      cost.peak_megabytes = std::max(cost.peak_megabytes, ResidentMegabytes(id));
    }
  });
  const Exit exit = fit.Wait();
  cost.seconds = absl::ToDoubleSeconds(absl::Now() - start);
  cost.cpu_seconds = ChildrensCpuSeconds() - cpu_before;
  watcher = {};
  if (exit.code != 0) throw std::runtime_error(exit.err);
  return cost;
}

}  // namespace cogd
