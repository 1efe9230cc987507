#include <csignal>
#include <memory>
#include <optional>
#include <string>

#include <absl/log/log.h>
#include <absl/status/status_macros.h>

#include "cli/commands/commands.h"
#include "server/metrics.h"
#include "server/rpc/server.h"
#include "server/worker.h"
#include "storage/embedded/postgres.h"
#include "storage/migrate.h"

namespace cogd {
namespace {

// Must be made before any thread, so that all inherit the mask and only Wait sees the signals.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  void Wait() const {
    int signal = 0;
    sigwait(&signals_, &signal);
    LOG(INFO) << "stopping";
  }

 private:
  sigset_t signals_{};
};

std::string WithPort(const std::string& address, int port) {
  return address.substr(0, address.rfind(':')) + ":" + std::to_string(port);
}

absl::Status ExposeMetrics(Metrics& metrics, const std::string& address) {
  ABSL_ASSIGN_OR_RETURN(const int port, metrics.Expose(address));
  LOG(INFO) << "metrics at http://" << WithPort(address, port) << "/metrics";
  return absl::OkStatus();
}

absl::Status MigrateAt(const std::string& url) {
  storage::Database database(url);
  return storage::Migrate(database);
}

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  const StopSignals stop_signals;
  std::string url = options.database_url;
  std::unique_ptr<storage::EmbeddedPostgres> postgres;
  if (url.empty()) {
    ABSL_ASSIGN_OR_RETURN(postgres, storage::EmbeddedPostgres::Start(options.data_folder));
    url = postgres->url();
  }
  ABSL_RETURN_IF_ERROR(MigrateAt(url));

  Metrics metrics;
  absl::Status default_metrics;
  if (options.metrics_address.empty()) {
    default_metrics = ExposeMetrics(metrics, kDefaultMetricsAddress);
  } else {
    ABSL_RETURN_IF_ERROR(ExposeMetrics(metrics, options.metrics_address));
  }
  ABSL_ASSIGN_OR_RETURN(const auto server, Server::Start(options.address, url, metrics));
  // A port that nobody asked for is no reason to refuse a second server on this machine.
  LOG_IF(WARNING, !default_metrics.ok()) << default_metrics.message();
  std::optional<Worker> worker;
  if (!options.without_worker)
    worker.emplace(url, WorkerOptions{.device = options.device}, metrics);
  LOG(INFO) << "listening on " << WithPort(options.address, server->port());
  stop_signals.Wait();
  return absl::OkStatus();
}

absl::Status Work(const ServeOptions& options) {
  const StopSignals stop_signals;
  ABSL_RETURN_IF_ERROR(MigrateAt(options.database_url));
  Metrics metrics;
  if (!options.metrics_address.empty()) {
    ABSL_RETURN_IF_ERROR(ExposeMetrics(metrics, options.metrics_address));
  }
  const Worker worker(options.database_url, {.device = options.device}, metrics);
  LOG(INFO) << "waiting for jobs";
  stop_signals.Wait();
  return absl::OkStatus();
}

}  // namespace cogd
