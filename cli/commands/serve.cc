#include <atomic>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/status_macros.h>

#include "cli/commands/service.h"
#include "cli/commands/stop_signals.h"
#include "launcher/trainer.h"
#include "server/http/openapi.h"
#include "server/monitoring/endpoint.h"
#include "storage/postgres/migrate.h"

namespace cogd {
namespace {

std::string WithPort(const std::string& address, int port) {
  if (address.starts_with("unix:")) return address;
  return address.substr(0, address.rfind(':')) + ":" + std::to_string(port);
}

absl::StatusOr<MetricsEndpoint> ExposeMetrics(const std::string& address, const Metrics& metrics,
                                              MetricsEndpoint::ReadGauges read) {
  ABSL_ASSIGN_OR_RETURN(MetricsEndpoint endpoint,
                        MetricsEndpoint::Start(address, metrics, std::move(read)));
  Log(absl::LogSeverity::kInfo,
      "metrics at http://" + WithPort(address, endpoint.port()) + "/metrics");
  return endpoint;
}

// Null if the options ask for no HTTP port.
absl::StatusOr<std::unique_ptr<HttpServer>> ExposeHttp(const ServeOptions& options,
                                                       Server& server) {
  if (options.http.address.empty()) return nullptr;
  ABSL_ASSIGN_OR_RETURN(auto http, HttpServer::Start(options.http, options.server, server));
  const std::string scheme = options.server.tls.certificate.empty() ? "http://" : "https://";
  Log(absl::LogSeverity::kInfo, "HTTP at " + scheme + WithPort(options.http.address, http->port()));
  return http;
}

// Chooses the device and opens the encoder, so that neither can fail a job later.
absl::StatusOr<WorkerOptions> PrepareWorker(const ServeOptions& process) {
  WorkerOptions options = process.worker;
  ABSL_ASSIGN_OR_RETURN(options.encoder, OpenEncoder(process.encoder_folder));
  if (options.encoder) {
    Log(absl::LogSeverity::kInfo, "the worker has an encoder",
        {{"folder", process.encoder_folder}});
  }
  ABSL_ASSIGN_OR_RETURN(const DeviceChoice choice, ChooseDevice(options.device));
  Log(absl::LogSeverity::kInfo, "the worker has chosen its device",
      {{"device", choice.device}, {"reason", choice.reason}});
  // "auto" stays for a GPU, since under "cuda" even a job that needs no network loads LibTorch.
  if (choice.device == "cpu") options.device = choice.device;
  return options;
}

// It starts once every port is bound, since a process that fails to bind one must not cost a job an
// attempt. The endpoint that reads its gauges is already running by then, and must end before it.
class LateWorker {
 public:
  void Start(const std::string& url, const WorkerOptions& options, Metrics& metrics) {
    running_ = &worker_.emplace(url, options, metrics);
  }
  void Report(Gauges& gauges) const {
    if (Worker* worker = running_) worker->Report(gauges);
  }
  void Stop() {
    if (worker_) worker_->Stop();
  }

 private:
  std::optional<Worker> worker_;
  std::atomic<Worker*> running_ = nullptr;
};

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  StartLog(options.log_format);
  const StopSignals stop_signals;
  ABSL_RETURN_IF_ERROR(CheckExposure(options.server));
  if (!options.http.address.empty()) {
    ABSL_RETURN_IF_ERROR(CheckHttpOptions(options.http, options.server));
  }
  std::optional<WorkerOptions> worker_options;
  if (!options.without_worker) {
    ABSL_ASSIGN_OR_RETURN(worker_options, PrepareWorker(options));
  }
  ABSL_ASSIGN_OR_RETURN(const OpenDatabase database, Open(options.database, FolderUse::kOwn));
  ABSL_RETURN_IF_ERROR(database.Migrate(options.database.lock_patience));
  ABSL_RETURN_IF_ERROR(storage::WarnOfVerboseErrors(storage::Database(database.url)));

  Metrics metrics;
  ABSL_ASSIGN_OR_RETURN(const auto server, Server::Start(options.server, database.url, metrics));
  ABSL_ASSIGN_OR_RETURN(const auto http, ExposeHttp(options, *server));
  LateWorker worker;
  const bool is_default = options.metrics_address.empty();
  const absl::StatusOr<MetricsEndpoint> endpoint = ExposeMetrics(
      is_default ? kDefaultMetricsAddress : options.metrics_address, metrics, [&](Gauges& gauges) {
        server->Report(gauges);
        worker.Report(gauges);
        if (http != nullptr) http->Report(gauges);
      });
  if (!endpoint.ok()) {
    // A busy default port must not keep a second server on this machine from starting.
    if (!is_default) return endpoint.status();
    Log(absl::LogSeverity::kWarning, endpoint.status().message());
  }
  if (worker_options) worker.Start(database.url, *worker_options, metrics);
  Log(absl::LogSeverity::kInfo, "listening on " + WithPort(options.server.address, server->port()));
  stop_signals.Wait();
  worker.Stop();
  // Both ports drain in the same seconds.
  if (http != nullptr) http->BeginShutdown();
  server->Shutdown();
  return absl::OkStatus();
}

absl::Status Work(const ServeOptions& options) {
  StartLog(options.log_format);
  const StopSignals stop_signals;
  ABSL_ASSIGN_OR_RETURN(const WorkerOptions worker_options, PrepareWorker(options));
  ABSL_RETURN_IF_ERROR(MigrateDatabase(options.database, /*distributes=*/false));
  Metrics metrics;
  LateWorker worker;
  std::optional<MetricsEndpoint> endpoint;
  if (!options.metrics_address.empty()) {
    ABSL_ASSIGN_OR_RETURN(endpoint, ExposeMetrics(options.metrics_address, metrics,
                                                  [&](Gauges& gauges) { worker.Report(gauges); }));
  }
  worker.Start(options.database.url, worker_options, metrics);
  Log(absl::LogSeverity::kInfo, "waiting for jobs");
  stop_signals.Wait();
  return absl::OkStatus();
}

absl::Status PrintOpenApi() {
  std::cout << DescribeInOpenApi() << std::flush;
  return std::cout ? absl::OkStatus() : absl::UnavailableError("cannot write the description");
}

}  // namespace cogd
