#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>

namespace cogd {

// A period in which a process that always has work got hardly any processor time.
struct Starvation {
  double seconds;
  double cores;  // How many it had, on average.
};

class StarvationMeter {
 public:
  explicit StarvationMeter(pid_t process) : process_(process) {}

  // Call this often. It judges each period of a few seconds when that has ended.
  std::optional<Starvation> Check();

 private:
  pid_t process_;
  std::chrono::steady_clock::time_point period_start_ = std::chrono::steady_clock::now();
  double earlier_cpu_seconds_ = 0;
};

}  // namespace cogd
