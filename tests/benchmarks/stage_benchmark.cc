// Shows where a large training spends its time, on each device that there is. See docs/figures.md.

#include <chrono>
#include <cstdlib>
#include <exception>
#include <format>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <omp.h>

#include "model/evaluation/figures.h"
#include "model/evaluation/simulation.h"
#include "model/networks/networks.h"
#include "model/student/predictions.h"
#include "model/training/pipeline.h"
#include "tests/model/random_encoder.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kHeldOutStudents = 200;

double AucOfFirstStudents(const Model& model, const DataSet& data) {
  std::vector<Outcome> outcomes;
  for (int student = 0; student < kHeldOutStudents; ++student) {
    const auto answers = Observe(model, data.ResponsesOf(student), data.attempt_policy);
    for (size_t i = 0; const double chance : PredictForward(model, answers)) {
      outcomes.push_back({chance, answers[i++].score});
    }
  }
  return Auc(outcomes);
}

void TimeStages(std::string_view course, const DataSet& whole, Device device, int threads) {
  std::vector<std::vector<NumberedResponse>> rows = whole.responses;
  for (int student = 0; student < kHeldOutStudents; ++student) rows.at(student).clear();
  const DataSet data = whole.With(std::move(rows));
  omp_set_num_threads(threads);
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
  const Model model = Train(data, {.device = device}, enter);
  enter("", 1);
  const double total = std::chrono::duration<double>(last - start).count();
  std::cout << std::format("{}, {} answers, {} with {} threads: {:.1f} s, auc {:.4f}\n", course,
                           data.CountResponses(), device == Device::kCuda ? "cuda" : "cpu", threads,
                           total, AucOfFirstStudents(model, whole));
  for (const auto& [name, own] : seconds) {
    std::cout << std::format("  {:12} {:7.2f} s {:4.0f}%\n", name, own, 100 * own / total);
  }
}

// An encoder with the shape of all-MiniLM-L6-v2. A CPU declines to tune it for a large course, and
// then does less than a third of a GPU's work.
void TimeEncoder(int exercises, Device device, int threads) {
  const TempFolder folder;
  const EncodingTask task = RandomEncodingTask(
      WriteRandomEncoder(folder / "", 0, {.width = 384, .layers = 6, .heads = 12, .length = 256}),
      1 + exercises / 100, exercises, exercises / 10, 60);
  omp_set_num_threads(threads);
  const Clock::time_point start = Clock::now();
  const EncodingResult result =
      LoadNetworks().encode_texts(task, device, [](std::string_view, double) {});
  std::cout << std::format("{} texts, {} with {} threads: {:.1f} s, {}\n", exercises,
                           device == Device::kCuda ? "cuda" : "cpu", threads,
                           std::chrono::duration<double>(Clock::now() - start).count(),
                           result.adapter.empty() ? "only embedded" : "tuned, and embedded twice");
}

void TimeCourses(int students, int texts) {
  const int cores = omp_get_max_threads();
  std::vector<std::pair<Device, int>> setups = {{Device::kCpu, cores}};
  setups.emplace_back(Device::kCpu, cores > 2 ? 2 : 1);
  if (LoadNetworks().resolve_device(Device::kAuto) == Device::kCuda)
    setups.emplace_back(Device::kCuda, cores);
  const auto time = [&](std::string_view name, const SimulationOptions& options,
                        AttemptPolicy policy) {
    const DataSet data = Simulate(options).ToDataSet(policy);
    for (const auto& [device, threads] : setups) TimeStages(name, data, device, threads);
  };
  time("a wide tree",
       {.students = students, .exercises = 20'000, .concepts = 500, .answers_per_student = 50},
       AttemptPolicy::kFirst);
  time("practice over time",
       {.students = students / 4,
        .exercises = 2000,
        .concepts = 48,
        .answers_per_student = 200,
        .has_learning = true},
       AttemptPolicy::kAll);
  for (const auto& [device, threads] : setups) {
    if (threads == cores) TimeEncoder(texts, device, threads);
  }
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  cogd::TimeCourses(argc > 1 ? std::stoi(argv[1]) : 100'000,
                    argc > 2 ? std::stoi(argv[2]) : 100'000);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
