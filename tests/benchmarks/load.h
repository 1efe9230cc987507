#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <grpcpp/channel.h>

namespace cogd {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Makes the call with this number.
using NumberedCall = std::function<grpc::Status(int64_t)>;
using CallMaker = std::function<NumberedCall(const std::shared_ptr<grpc::Channel>&)>;

// The totals of one or more periods of load.
struct LoadResult {
  std::vector<double> latencies;  // In seconds.
  double seconds = 0;
  int64_t failures = 0;

  double PerSecond() const { return static_cast<double>(latencies.size()) / seconds; }
  double Milliseconds(double quantile) const;
};

inline auto Sleep(int seconds) {
  return [seconds] { std::this_thread::sleep_for(std::chrono::seconds(seconds)); };
}

// A channel that shares its connection with no other, and takes replies of any size.
std::shared_ptr<grpc::Channel> OwnChannel(const std::string& address);

// Calls a server from several threads, each on a connection of its own.
class Load {
 public:
  static constexpr int kClients = 8;

  explicit Load(const std::string& address);

  // Calls for as long as `meanwhile` runs, and adds to `result`. With a rate of 0, each client
  // calls again at once. Otherwise calls keep a schedule, and a late start counts as latency.
  void Run(const CallMaker& make_call, double per_second, const std::function<void()>& meanwhile,
           LoadResult& result) const;

 private:
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
};

}  // namespace cogd
