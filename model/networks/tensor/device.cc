#include "model/networks/tensor/device.h"

#include <stdexcept>

#include <torch/cuda.h>

namespace cogd {

Device ResolveDevice(Device requested) {
  if (requested == Device::kCpu) return Device::kCpu;
  if (torch::cuda::is_available()) return Device::kCuda;
  if (requested == Device::kAuto) return Device::kCpu;
  throw std::runtime_error(
      "device \"cuda\" is not available: there is no GPU, or cogd-train was built with a CPU-only "
      "LibTorch; use --device cpu or auto");
}

c10::Device TorchDevice(Device requested) {
  return ResolveDevice(requested) == Device::kCuda ? c10::kCUDA : c10::kCPU;
}

}  // namespace cogd
