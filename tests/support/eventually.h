#pragma once

#include <chrono>
#include <thread>

namespace cogd {

// Waits for something that another thread or process does. The limit only ends a test that hangs.
template <typename Condition>
[[nodiscard]] bool Eventually(const Condition& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace cogd
