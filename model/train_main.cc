// cogd-train reads a data set on standard input and writes a model on standard output. On standard
// error it writes lines of "progress STAGE SHARE" and, if it fails, "error CAUSE".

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

#include "model/data_set_bytes.h"
#include "model/model_bytes.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

constexpr const char* kUsage =
    "usage: cogd-train [--device auto|cpu|cuda] [--seed N] <DATA_SET >MODEL; cogd runs it for you";

Device ParseDevice(std::string_view name) {
  if (name == "auto") return Device::kAuto;
  if (name == "cpu") return Device::kCpu;
  if (name == "cuda") return Device::kCuda;
  throw std::invalid_argument(kUsage);
}

TrainingOptions ParseArguments(int argc, char** argv) {
  constexpr std::array<option, 3> kFlags = {{
      {"device", required_argument, nullptr, 'd'},
      {"seed", required_argument, nullptr, 's'},
      {},
  }};
  TrainingOptions options;
  for (int flag = 0; (flag = getopt_long(argc, argv, "", kFlags.data(), nullptr)) != -1;) {
    if (flag == 'd') {
      options.device = ParseDevice(optarg);
    } else if (flag == 's') {
      options.seed = std::stoull(optarg);
    } else {
      throw std::invalid_argument(kUsage);
    }
  }
  return options;
}

DataSet ReadDataSet() {
  std::ostringstream bytes;
  bytes << std::cin.rdbuf();
  return DecodeDataSet(bytes.view());
}

void PrintProgress(std::string_view stage, double done) {
  std::cerr << "progress " + std::string(stage) + " " + std::to_string(done) + "\n";
}

}  // namespace
}  // namespace cogd

int main(int argc, char** argv) {
  // If the parent is gone already, the first progress line ends this process with SIGPIPE.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ios::sync_with_stdio(false);
  try {
    const cogd::TrainingOptions options = cogd::ParseArguments(argc, argv);
    std::cout << cogd::EncodeModel(cogd::Train(cogd::ReadDataSet(), options, cogd::PrintProgress));
    if (!std::cout.flush()) throw std::runtime_error("cannot write the model");
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
