#include "model/networks/tensor/device.h"

#include <stdexcept>

#include <ATen/detail/CUDAHooksInterface.h>
#include <torch/cuda.h>
#include <torch/types.h>

namespace cogd {
namespace {

std::string TryGpu() {
  if (!at::detail::getCUDAHooks().isBuilt()) {
    return "this installation's LibTorch lacks CUDA, which `./dev install --cuda` brings";
  }
  if (!torch::cuda::is_available()) return "CUDA finds no GPU, or none with a recent driver";
  // A GPU may be too old for these kernels, or full.
  try {
    torch::ones({2}, torch::kCUDA).sum().item<float>();
  } catch (const c10::Error& error) {
    const std::string cause = error.what_without_backtrace();
    return "the GPU failed a trial: " + cause.substr(0, cause.find('\n'));
  }
  return "";
}

}  // namespace

std::string WhyNoGpu() {
  static const std::string reason = TryGpu();
  return reason;
}

Device ResolveDevice(Device requested) {
  if (requested == Device::kCpu) return Device::kCpu;
  if (WhyNoGpu().empty()) return Device::kCuda;
  if (requested == Device::kAuto) return Device::kCpu;
  throw std::runtime_error("device \"cuda\" is not available: " + WhyNoGpu() +
                           "; use --device cpu or auto");
}

c10::Device TorchDevice(Device requested) {
  return ResolveDevice(requested) == Device::kCuda ? c10::kCUDA : c10::kCPU;
}

}  // namespace cogd
