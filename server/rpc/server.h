#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/metrics.h"
#include "server/model_cache.h"
#include "server/recent_courses.h"
#include "storage/database.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace cogd {

// The gRPC server: cogd's services, health and reflection.
class Server {
 public:
  // `address` is HOST:PORT, where port 0 picks a free one. `metrics` must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       std::string database_url, Metrics& metrics);
  // Gives running calls a few seconds to end, then cancels them.
  ~Server();

  int port() const { return port_; }

 private:
  explicit Server(std::string database_url);

  storage::Database database_;
  ModelCache models_;
  RecentCourses recent_courses_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace cogd
