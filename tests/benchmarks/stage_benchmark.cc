// Shows where a large training spends its time, on each device that there is. See docs/figures.md.

#include <chrono>
#include <cstdlib>
#include <exception>
#include <format>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/evaluation/simulation.h"
#include "model/networks/networks.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

using Clock = std::chrono::steady_clock;

void TimeStages(std::string_view course, const DataSet& data, Device device) {
  std::map<std::string, double> seconds;
  std::string stage = "graph";
  const Clock::time_point start = Clock::now();
  Clock::time_point last = start;
  const auto enter = [&](std::string_view next, double) {
    const Clock::time_point now = Clock::now();
    seconds[stage] += std::chrono::duration<double>(now - last).count();
    stage = next;
    last = now;
  };
  Train(data, {.device = device}, enter);
  enter("", 1);
  const double total = std::chrono::duration<double>(last - start).count();
  std::cout << std::format("{}, {} answers, {}: {:.1f} s\n", course, data.CountResponses(),
                           device == Device::kCuda ? "cuda" : "cpu", total);
  for (const auto& [name, own] : seconds) {
    std::cout << std::format("  {:12} {:7.2f} s {:4.0f}%\n", name, own, 100 * own / total);
  }
}

void TimeCourses(int students) {
  std::vector<Device> devices = {Device::kCpu};
  if (LoadNetworks().resolve_device(Device::kAuto) == Device::kCuda)
    devices.push_back(Device::kCuda);
  const auto time = [&](std::string_view name, const SimulationOptions& options,
                        AttemptPolicy policy) {
    const DataSet data = Simulate(options).ToDataSet(policy);
    for (const Device device : devices) TimeStages(name, data, device);
  };
  time("a wide tree",
       {.students = students, .exercises = 20'000, .concepts = 500, .answers_per_student = 50},
       AttemptPolicy::kFirst);
  time("practice over time",
       {.students = students / 20,
        .exercises = 2000,
        .concepts = 48,
        .answers_per_student = 200,
        .has_learning = true},
       AttemptPolicy::kAll);
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  cogd::TimeCourses(argc > 1 ? std::stoi(argv[1]) : 100'000);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
