#include "cli/commands/stop_signals.h"

#include <csignal>
#include <cstdlib>
#include <thread>

#include <absl/time/clock.h>

#include "server/monitoring/log.h"

namespace cogd {
namespace {

constexpr absl::Duration kMaxStopTime = absl::Seconds(10);

}  // namespace

StopSignals::StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, received = received_] {
    int signal = 0;
    sigwait(&signals, &signal);
    Log(absl::LogSeverity::kInfo, "stopping");
    received->Notify();
    absl::SleepFor(kMaxStopTime);
    // This is as safe as kill -9, and the embedded Postgres still gets its signal to shut down.
    Log(absl::LogSeverity::kError, "exiting without a clean stop, which has taken " +
                                       absl::FormatDuration(kMaxStopTime) +
                                       "; Postgres may not be answering");
    std::_Exit(EXIT_FAILURE);
  }).detach();
}

}  // namespace cogd
