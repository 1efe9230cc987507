#pragma once

#include <cstdint>
#include <string>

namespace c10 {
struct Device;
}  // namespace c10

namespace cogd {

enum class Device : uint8_t { kAuto, kCpu, kCuda };

// Empty if LibTorch can compute on a GPU.
std::string WhyNoGpu();

// Returns kCpu or kCuda. Throws std::runtime_error if CUDA is requested but not available.
Device ResolveDevice(Device requested);

// Resolves the device in the same way, and returns it as LibTorch's type.
c10::Device TorchDevice(Device requested);

}  // namespace cogd
