#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "server/rpc/calls/server.h"

namespace cogd {

class Listener;

struct HttpOptions {
  std::string address;  // HOST:PORT, where port 0 picks a free one.
  std::vector<std::string> allowed_origins;
  // Longer than the minute for which load balancers commonly keep a connection.
  absl::Duration max_idle_time = absl::Seconds(75);
};

// Does for the HTTP address what CheckExposure does for that of gRPC, and checks the origins.
absl::Status CheckHttpOptions(const HttpOptions& http, ServerOptions options);

// The HTTP port of a server: its unary RPCs, their OpenAPI description, the console, xAPI and LTI.
class HttpServer {
 public:
  // `options` are those of `server`, which must outlive this.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HttpOptions& http,
                                                           const ServerOptions& options,
                                                           Server& server);
  // Gives running calls a few seconds to end, then cancels them.
  ~HttpServer();

  // Starts those seconds, so that they can be the same as gRPC's.
  void BeginShutdown();
  int port() const;
  void Report(Gauges& gauges) const;

 private:
  class Router;

  HttpServer();

  std::unique_ptr<Router> router_;
  std::unique_ptr<Listener> listener_;
  int max_connections_ = 0;
};

}  // namespace cogd
