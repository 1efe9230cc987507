#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>

namespace cogd {

// Up to this size, the limits on the number of calls and streams bound the requests' memory.
inline constexpr size_t kSmallRequestBytes = 2 << 20;

// Limits how many requests are being received at once. gRPC does not tell a request's size until
// all of it is in memory, so each read counts as the largest possible and needs one of a few
// *slots*. While a read waits for one, flow control keeps most of its request in the client.
//
// A connection whose requests have been small also has an *allowance* of reads without a slot, so
// that it does not wait behind the large requests of others. Thread-safe.
class ReadGate {
 private:
  struct Connection {
    int waiting = 0;
    int in_slots = 0;
    int without_slots = 0;
    int allowance = 0;
  };

 public:
  // It must stay where it is from Enter until Leave.
  struct Read {
    std::function<void()> start;
    Connection* connection = nullptr;
  };

  ReadGate(int slots, int max_waiting);
  ~ReadGate();

  // Calls `read.start`, now or from another thread later, unless too many reads wait already.
  // `peer` names the connection.
  absl::Status Enter(Read& read, std::string_view peer);
  // Call this when a read that was started has ended, with the size of its request.
  void Leave(Read& read, size_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  using Starts = std::vector<std::function<void()>>;

  // Returns whether the read may start, and then counts it as started.
  bool TryPass(Read& read) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Starts PassWaiting() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void OpenIfStalled();

  const size_t slots_;
  const size_t max_waiting_;
  absl::Mutex mutex_;
  absl::node_hash_map<std::string, Connection> connections_ ABSL_GUARDED_BY(mutex_);
  std::vector<Read*> in_slots_ ABSL_GUARDED_BY(mutex_);
  std::vector<Read*> waiting_ ABSL_GUARDED_BY(mutex_);  // The oldest first.
  Clock::time_point slot_taken_at_ ABSL_GUARDED_BY(mutex_);
  absl::Notification stopping_;
  std::jthread watcher_;
};

}  // namespace cogd
