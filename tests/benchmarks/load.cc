#include "tests/benchmarks/load.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include <grpcpp/create_channel.h>

namespace cogd {

double LoadResult::Milliseconds(double quantile) const {
  std::vector<double> sorted = latencies;
  std::ranges::sort(sorted);
  return 1000 * sorted.at(static_cast<size_t>(quantile * static_cast<double>(sorted.size())));
}

std::shared_ptr<grpc::Channel> OwnChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

Load::Load(const std::string& address) : channels_(kClients) {
  for (std::shared_ptr<grpc::Channel>& channel : channels_) channel = OwnChannel(address);
}

void Load::Run(const CallMaker& make_call, double per_second,
               const std::function<void()>& meanwhile, LoadResult& result) const {
  std::vector<LoadResult> parts(kClients);
  const Clock::time_point start = Clock::now();
  const auto keep_calling = [&](const std::stop_token& stop, int client) {
    const NumberedCall call = make_call(channels_[client]);
    for (int64_t number = client; !stop.stop_requested(); number += kClients) {
      Clock::time_point due = Clock::now();
      if (per_second > 0) {
        due = start + duration_cast<Clock::duration>(Seconds(number) / per_second);
        std::this_thread::sleep_until(due);
      }
      parts[client].failures += call(number).ok() ? 0 : 1;
      parts[client].latencies.push_back(Seconds(Clock::now() - due).count());
    }
  };
  std::vector<std::jthread> clients;
  clients.reserve(kClients);
  for (int client = 0; client < kClients; ++client) clients.emplace_back(keep_calling, client);
  meanwhile();
  for (std::jthread& client : clients) client.request_stop();
  clients.clear();

  result.seconds += Seconds(Clock::now() - start).count();
  for (const LoadResult& part : parts) {
    result.latencies.insert(result.latencies.end(), part.latencies.begin(), part.latencies.end());
    result.failures += part.failures;
  }
}

}  // namespace cogd
