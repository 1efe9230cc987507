// cogd-train reads a data set on standard input and writes a model on standard output, or for a
// model for comparison its estimates. On standard error it writes lines of "progress STAGE SHARE"
// and, if it fails, "error CAUSE".

#include <getopt.h>
#include <sys/prctl.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <malloc.h>

#include "model/course/practice_or_exam.h"
#include "model/format/model_bytes.h"
#include "model/format/trainer_bytes.h"
#include "model/training/comparison.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

constexpr const char* kUsage =
    "usage: cogd-train [--device auto|cpu|cuda] [--seed N] [--model NAME] [--ablation NAME] "
    "<DATA_SET >MODEL; cogd runs it for you";

Device ParseDevice(std::string_view name) {
  if (name == "auto") return Device::kAuto;
  if (name == "cpu") return Device::kCpu;
  if (name == "cuda") return Device::kCuda;
  throw std::invalid_argument(kUsage);
}

TrainingOptions ParseArguments(int argc, char** argv) {
  constexpr std::array<option, 5> kFlags = {{
      {"device", required_argument, nullptr, 'd'},
      {"seed", required_argument, nullptr, 's'},
      {"model", required_argument, nullptr, 'm'},
      {"ablation", required_argument, nullptr, 'a'},
      {},
  }};
  TrainingOptions options;
  std::string_view model = kDefaultModel;
  std::string_view ablation = kNoAblation;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", kFlags.data(), nullptr)) != -1;) {
    if (flag == 'd') {
      options.device = ParseDevice(optarg);
    } else if (flag == 's') {
      options.seed = std::stoull(optarg);
    } else if (flag == 'm') {
      model = optarg;
    } else if (flag == 'a') {
      ablation = optarg;
    } else {
      throw std::invalid_argument(kUsage);
    }
  }
  options.recipe = ParseRecipe(model, ablation);
  return options;
}

TrainerInput ReadInput() {
  std::ostringstream bytes;
  bytes << std::cin.rdbuf();
  return DecodeTrainerInput(bytes.view());
}

void PrintProgress(std::string_view stage, double done) {
  std::cerr << "progress " + std::string(stage) + " " + std::to_string(done) + "\n";
}

std::string Run(const TrainingOptions& options) {
  TrainerInput input = ReadInput();
  SortIfFixedExam(input.data);
  if (options.recipe.method == Method::kDcd) {
    return EncodeModel(
        Train(input.data, options, PrintProgress, input.start ? &*input.start : nullptr));
  }
  return EncodeEstimates(Estimate(std::move(input.data), input.queries, options, PrintProgress));
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) {
  // If the parent is gone already, the first progress line ends this process with SIGPIPE.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Each step frees and allocates the same large tensors. Getting fresh pages for them each time
  // would cost more than the arithmetic.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  std::ios::sync_with_stdio(false);
  try {
    std::cout << cogd::Run(cogd::ParseArguments(argc, argv));
    if (!std::cout.flush()) throw std::runtime_error("cannot write the model");
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
