#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "messages/default_address.h"
#include "server/monitoring/gauges.h"
#include "server/monitoring/metrics.h"
#include "storage/postgres/database.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace cogd {

struct Backend;
struct Route;

// By path, as in /cogd.v1.CourseService/GetCourse.
using Routes = std::map<std::string, std::unique_ptr<Route>, std::less<>>;

// How long running calls have to end when a server stops.
inline constexpr std::chrono::seconds kDrainTime(5);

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
  int64_t live_cache_bytes = int64_t{1} << 30;
  int64_t student_cache_bytes = int64_t{256} << 20;
  int metrics_courses = 100;
  bool logs_every_call = false;
};

// The calls, the streams, and room for refusing more.
inline int MaxOpenCalls(const ServerOptions& options) { return 2 * options.max_calls + 256; }

bool IsLoopback(const std::string& address);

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
  ~Server();

  // Gives running calls kDrainTime to end, then cancels them. The destructor does this too.
  void Shutdown();

  // These two let another protocol make calls. The route is null if there is no such RPC.
  Backend& backend() { return *backend_; }
  const Route* FindRoute(std::string_view path) const;

  int port() const { return port_; }
  void Report(Gauges& gauges) const;

 private:
  Server(const ServerOptions& options, const std::string& database_url, Metrics& metrics);

  storage::Database maintenance_;  // For tokens and scrapes, so that busy calls cannot delay them.
  int metrics_courses_;
  Routes routes_;
  std::unique_ptr<Backend> backend_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace cogd
