// Times a whole `cogd fit` on a folder of CSV files, with one thread and with every core.

#include <sys/resource.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <thread>

#include <absl/status/status_macros.h>

#include "cli/commands/commands.h"
#include "tests/support/temp_folder.h"

namespace cogd {
namespace {

int64_t PeakMegabytes(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage.ru_maxrss / 1024;
}

absl::StatusOr<double> TimeFit(const FitOptions& options, unsigned threads) {
  setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), /*overwrite=*/1);
  const auto start = std::chrono::steady_clock::now();
  ABSL_RETURN_IF_ERROR(Fit(options));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

absl::Status Benchmark(const std::filesystem::path& folder, const std::string& device) {
  const TempFolder out;
  FitOptions options{.files = {.responses = folder / "responses.csv",
                               .labels = folder / "labels.csv",
                               .concepts = folder / "concepts.csv"},
                     .out_folder = out / "",
                     .device = device};
  if (exists(folder / "pairs.csv")) options.pairs_path = folder / "pairs.csv";

  const unsigned cores = std::thread::hardware_concurrency();
  ABSL_ASSIGN_OR_RETURN(const double one_thread, TimeFit(options, 1));
  ABSL_ASSIGN_OR_RETURN(const double all_cores, TimeFit(options, cores));
  TableWriter table(std::cout, Format::kTable,
                    {"cores", "seconds", "speedup_over_one", "cogd_peak_mb", "trainer_peak_mb"});
  table.Add({cores, all_cores, one_thread / all_cores, PeakMegabytes(RUSAGE_SELF),
             PeakMegabytes(RUSAGE_CHILDREN)});
  return table.Finish();
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) try {
  const absl::Status status =
      argc == 2 || argc == 3
          ? cogd::Benchmark(argv[1], argc == 3 ? argv[2] : "auto")
          : absl::InvalidArgumentError("usage: ./dev bench FOLDER [auto|cpu|cuda]");
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << status.message() << '\n';
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
