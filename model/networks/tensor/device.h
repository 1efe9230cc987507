#pragma once

#include <cstdint>

namespace c10 {
struct Device;
}  // namespace c10

namespace cogd {

enum class Device : uint8_t { kAuto, kCpu, kCuda };

// kCpu or kCuda. Throws std::runtime_error if CUDA is asked for and cannot be had.
Device ResolveDevice(Device requested);

// The same, as LibTorch names it.
c10::Device TorchDevice(Device requested);

}  // namespace cogd
