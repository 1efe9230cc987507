#include "launcher/starvation.h"

#include <ctime>
#include <utility>

#include <absl/time/time.h>

namespace cogd {
namespace {

constexpr std::chrono::seconds kPeriod(5);
constexpr double kMinCores = 0.1;

std::optional<double> CpuSecondsOf(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) return {};
  return absl::ToDoubleSeconds(absl::DurationFromTimespec(used));
}

}  // namespace

std::optional<Starvation> StarvationMeter::Check() {
  const auto now = std::chrono::steady_clock::now();
  if (now - period_start_ < kPeriod) return std::nullopt;
  const std::optional<double> cpu_seconds = CpuSecondsOf(process_);
  if (!cpu_seconds) return std::nullopt;
  const std::chrono::duration<double> period = now - std::exchange(period_start_, now);
  const double cores =
      (*cpu_seconds - std::exchange(earlier_cpu_seconds_, *cpu_seconds)) / period.count();
  if (cores >= kMinCores) return std::nullopt;
  return Starvation{period.count(), cores};
}

}  // namespace cogd
