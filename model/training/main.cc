// cogd-train reads its options and a data set on standard input, and writes a model on standard
// output, or for a model for comparison its estimates. On standard error it writes lines of
// "progress STAGE SHARE" and, if it fails, "error CAUSE".
//
// `cogd-train --encode` does the same with texts and their embeddings.
// `cogd-train --try DEVICE` only writes why that would not train on a GPU, and nothing if it would.

#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <malloc.h>

#include "model/course/practice_or_exam.h"
#include "model/format/model_bytes.h"
#include "model/format/trainer_bytes.h"
#include "model/networks/networks.h"
#include "model/training/comparison.h"
#include "model/training/pipeline.h"

namespace cogd {
namespace {

Device ParseDevice(std::string_view name) {
  if (name == "auto") return Device::kAuto;
  if (name == "cpu") return Device::kCpu;
  if (name == "cuda") return Device::kCuda;
  throw std::invalid_argument("--device must be auto, cpu or cuda, not " + std::string(name));
}

std::string TryDevice(Device device) {
  // Most machines have no GPU, and need not wait for LibTorch to learn that.
  if (device == Device::kAuto && dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    return "this machine has no NVIDIA driver";
  }
  const Networks& networks = LoadNetworks();
  return networks.resolve_device(device) == Device::kCuda ? "" : networks.why_no_gpu();
}

void PrintProgress(std::string_view stage, double done) {
  std::cerr << "progress " + std::string(stage) + " " + std::to_string(done) + "\n";
}

std::string Encode() {
  const EncodingTask task = ReadEncodingTask(std::cin);
  return EncodeEncodingResult(
      LoadNetworks().encode_texts(task, ParseDevice(task.device), PrintProgress));
}

std::string RunTraining() {
  TrainerInput input = ReadTrainerInput(std::cin);
  TrainingOptions options;
  options.device = ParseDevice(input.choices.device);
  options.seed = static_cast<uint64_t>(input.choices.seed);
  options.recipe = ParseRecipe(input.choices.model, input.choices.ablation);
  options.only_predicts = input.choices.only_predicts;
  options.encodings = std::move(input.encodings);
  SortIfFixedExam(input.data);
  if (options.recipe.method == Method::kDcd) {
    return EncodeModel(
        Train(input.data, options, PrintProgress, input.start ? &*input.start : nullptr));
  }
  return EncodeEstimates(Estimate(std::move(input.data), input.queries, options, PrintProgress));
}

std::string Run(const std::vector<std::string_view>& words) {
  if (words.empty()) return RunTraining();
  if (words.size() == 1 && words[0] == "--encode") return Encode();
  if (words.size() == 2 && words[0] == "--try") return TryDevice(ParseDevice(words[1]));
  throw std::invalid_argument("cogd runs cogd-train for you");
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
    std::cout << cogd::Run({argv + 1, argv + argc});
    if (!std::cout.flush()) throw std::runtime_error("cannot write the model");
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
