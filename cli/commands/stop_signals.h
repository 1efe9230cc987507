#pragma once

#include <memory>

#include <absl/synchronization/notification.h>

namespace cogd {

// Receives SIGINT and SIGTERM. A process that has not ended ten seconds after one, whatever it is
// waiting for, exits with a failure. Make this before any thread, so that all inherit its mask.
class StopSignals {
 public:
  StopSignals();

  void Wait() const { received_->WaitForNotification(); }

 private:
  std::shared_ptr<absl::Notification> received_ = std::make_shared<absl::Notification>();
};

}  // namespace cogd
