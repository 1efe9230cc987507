#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "server/monitoring/gauges.h"
#include "server/monitoring/metrics.h"
#include "storage/database.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace cogd {

struct Backend;

inline constexpr const char* kDefaultAddress = "127.0.0.1:50051";

// All fields are in PEM format. Without a certificate, there is no TLS.
struct TlsOptions {
  std::string certificate;
  std::string key;
  std::string client_authority;  // If given, clients need a certificate signed by this authority.
};

struct ServerOptions {
  std::string address = kDefaultAddress;  // HOST:PORT, where port 0 picks a free one.
  TlsOptions tls;
  bool requires_tokens = false;
  bool allows_insecure = false;  // Allows a public address without TLS or tokens.
  int max_calls = 128;           // The same limit applies to streams.
  int max_connections = 16;      // Connections to Postgres for handling calls.
  // Reconnecting lets a client find new servers.
  absl::Duration max_connection_age = absl::InfiniteDuration();
  int64_t model_cache_bytes = int64_t{1} << 30;
  int metrics_courses = 100;
  bool logs_every_call = false;
};

// Returns FAILED_PRECONDITION if the options expose the data to a network without explicitly
// allowing that.
absl::Status CheckExposure(const ServerOptions& options);

// The gRPC server: cogd's services, health and reflection.
class Server {
 public:
  // `metrics` must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options,
                                                       const std::string& database_url,
                                                       Metrics& metrics);
  // Gives running calls a few seconds to end, then cancels them.
  ~Server();

  int port() const { return port_; }
  void Report(Gauges& gauges) const;

 private:
  Server(const ServerOptions& options, const std::string& database_url, Metrics& metrics);

  storage::Database maintenance_;  // For tokens and scrapes, so that busy calls cannot delay them.
  int metrics_courses_;
  std::unique_ptr<Backend> backend_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace cogd
