#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "server/http/exchange.h"
#include "server/rpc/calls/server.h"

namespace cogd {

struct ListenerOptions {
  std::string address;  // HOST:PORT, where port 0 picks a free one.
  TlsOptions tls;
  int max_connections = 0;
  absl::Duration max_connection_age = absl::InfiniteDuration();
  // How long a client may take over its handshake or headers, or pause within a body.
  std::chrono::milliseconds max_stall = std::chrono::seconds(10);
  std::chrono::milliseconds max_idle_time = std::chrono::minutes(1);
};

// Accepts HTTP/1.1 connections, and bounds their number, time and memory.
class Listener {
 public:
  // It is called on a thread of the listener, and must not wait.
  using Handler = std::function<void(Exchange&)>;

  static absl::StatusOr<std::unique_ptr<Listener>> Start(const ListenerOptions& options,
                                                         Handler handle);
  // Shuts down, and waits until every exchange has had its reply.
  ~Listener();

  // Stops accepting. Requests in progress have kDrainTime to end, and are then abandoned.
  void BeginShutdown();
  int port() const;
  int ConnectionCount() const;

 private:
  class Acceptor;

  explicit Listener(std::unique_ptr<Acceptor> acceptor);

  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace cogd
