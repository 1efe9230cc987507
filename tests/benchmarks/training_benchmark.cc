// Times training against the published recipe, or at two sizes. See docs/figures.md.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <absl/time/clock.h>

#include "cli/files/input_files.h"
#include "cli/output/table_writer.h"
#include "launcher/trainer.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace cogd {
namespace {

using Words = std::vector<std::string>;

constexpr int kFitRepeats = 7;
constexpr int kTimedEpochs = 8;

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

struct Cost {
  double seconds = 0;
  double peak_megabytes = 0;
};

// A whole `cogd fit`, from its start to its last file.
Cost TimeFit(const std::string& folder, unsigned threads, const Words& flags) {
  const TempFolder out;
  Words words = {"OMP_NUM_THREADS=" + std::to_string(threads), "cogd", "fit", "--out", out / ""};
  for (const std::string kind : {"responses", "labels", "concepts"}) {
    words.insert(words.end(), {"--" + kind, std::filesystem::path(folder) / (kind + ".csv")});
  }
  words.insert(words.end(), flags.begin(), flags.end());

  Cost cost;
  const absl::Time start = absl::Now();
  Process fit(words);
  std::jthread watcher([&cost, id = fit.id()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(50))) {
      cost.peak_megabytes = std::max(cost.peak_megabytes, ResidentMegabytes(id));
    }
  });
  const Exit exit = fit.Wait();
  cost.seconds = absl::ToDoubleSeconds(absl::Now() - start);
  watcher = {};
  if (exit.code != 0) throw std::runtime_error(exit.err);
  return cost;
}

Cost Faster(const Cost& a, const Cost& b) { return a.seconds < b.seconds ? a : b; }

// The trainer reports once after each epoch.
double TimeDcdPaperEpoch(const std::string& folder, const std::string& device) {
  const DataSet data = Must(ReadKnownCourse({folder + "/responses.csv", folder + "/labels.csv",
                                             folder + "/concepts.csv"}))
                           .data;
  const double epochs_in_all = DcdOptions::Published().max_epochs;
  double first_epoch = 0;
  double last_epoch = 0;
  absl::Time first;
  absl::Time last;
  const absl::Status status =
      RunTrainer(data, {}, {.device = device, .model = "dcd-paper"}, [&](const Progress& progress) {
        if (const double epoch = progress.done * epochs_in_all; epoch > last_epoch) {
          last_epoch = epoch;
          last = absl::Now();
        }
        if (first_epoch == 0) {
          first_epoch = last_epoch;
          first = last;
        }
        return last_epoch < first_epoch + kTimedEpochs;
      }).status();
  if (!absl::IsCancelled(status)) Must(status);
  return absl::ToDoubleSeconds(last - first) / (last_epoch - first_epoch);
}

void CompareWithPublishedRecipe(const std::string& folder, const std::string& device) {
  const unsigned cores = std::thread::hardware_concurrency();
  Words flags = {"--device", device};
  if (std::filesystem::exists(folder + "/pairs.csv")) {
    flags.insert(flags.end(), {"--predict", folder + "/pairs.csv"});
  }
  // The two alternate, and each one's fastest run counts, because a shared machine's speed varies.
  Cost fit = TimeFit(folder, cores, flags);
  Cost on_one_thread = TimeFit(folder, 1, flags);
  for (int repeat = 1; repeat < kFitRepeats; ++repeat) {
    fit = Faster(fit, TimeFit(folder, cores, flags));
    on_one_thread = Faster(on_one_thread, TimeFit(folder, 1, flags));
  }
  const double epoch = TimeDcdPaperEpoch(folder, device);
  const double published = std::stod(
      OutputOf({"python", COGD_SOURCE_DIR "/tests/benchmarks/published_recipe.py", folder}));

  TableWriter table(std::cout, Format::kTable, {"figure", "value"});
  table.Add({"cores", cores});
  table.Add({"published recipe on the CPU, seconds an epoch", published});
  table.Add({"dcd-paper, seconds an epoch", epoch});
  table.Add({"  times as fast as the published recipe", published / epoch});
  table.Add({"whole fit, seconds", fit.seconds});
  table.Add({"  fits in one published epoch", published / fit.seconds});
  table.Add({"  times as fast as on one thread", on_one_thread.seconds / fit.seconds});
  table.Add({"  peak megabytes", fit.peak_megabytes});
  Must(table.Finish());
}

void CompareSizes(int students) {
  TableWriter table(std::cout, Format::kTable,
                    {"students", "seconds", "peak_megabytes", "time_ratio", "memory_ratio"});
  Cost smallest;
  for (const int size : {students / 10, students}) {
    const TempFolder course;
    // A fifth is held back, which leaves 50 answers a student.
    OutputOf({"cogd", "simulate", "--out", course / "", "--students", std::to_string(size),
              "--exercises", "20000", "--concepts", "500", "--answers-per-student", "63"});
    const Cost cost =
        TimeFit(course / "", std::thread::hardware_concurrency(), {"--no-proficiency"});
    if (smallest.seconds == 0) smallest = cost;
    table.Add({size, cost.seconds, cost.peak_megabytes, cost.seconds / smallest.seconds,
               cost.peak_megabytes / smallest.peak_megabytes});
  }
  Must(table.Finish());
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  const cogd::Words words(argv + 1, argv + argc);
  if (words.empty() || words.size() > 2) {
    throw std::invalid_argument("usage: ./dev bench FOLDER [auto|cpu|cuda], or --scale [STUDENTS]");
  }
  if (words[0] == "--scale") {
    cogd::CompareSizes(words.size() == 2 ? std::stoi(words[1]) : 1'000'000);
  } else {
    cogd::CompareWithPublishedRecipe(words[0], words.size() == 2 ? words[1] : "auto");
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
