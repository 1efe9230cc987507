#pragma once

#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>

#include "server/monitoring/gauges.h"
#include "server/monitoring/metrics.h"

namespace cogd {

// Serves /metrics for as long as it lives.
class MetricsEndpoint {
 public:
  using ReadGauges = std::function<void(Gauges&)>;

  // `read` is called for each scrape, on a thread of the endpoint.
  static absl::StatusOr<MetricsEndpoint> Start(const std::string& address, const Metrics& metrics,
                                               ReadGauges read);

  int port() const { return exposer_->GetListeningPorts().front(); }

 private:
  std::shared_ptr<prometheus::Collectable> gauges_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace cogd
