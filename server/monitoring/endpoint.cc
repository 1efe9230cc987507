#include "server/monitoring/endpoint.h"

#include <unistd.h>

#include <exception>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "launcher/resident_memory.h"

namespace cogd {
namespace {

class ScrapedGauges final : public prometheus::Collectable {
 public:
  explicit ScrapedGauges(MetricsEndpoint::ReadGauges read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Gauges gauges;
    gauges.Add("process_resident_memory_bytes", "Memory in use.", ResidentBytes(getpid()));
    read_(gauges);
    return std::move(gauges).Take();
  }

 private:
  MetricsEndpoint::ReadGauges read_;
};

}  // namespace

absl::StatusOr<MetricsEndpoint> MetricsEndpoint::Start(const std::string& address,
                                                       const Metrics& metrics, ReadGauges read) {
  MetricsEndpoint endpoint;
  try {
    endpoint.exposer_ = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address,
                                               "; choose a free IP:PORT with --metrics-listen"));
  }
  endpoint.gauges_ = std::make_shared<ScrapedGauges>(std::move(read));
  endpoint.exposer_->RegisterCollectable(metrics.registry());
  endpoint.exposer_->RegisterCollectable(endpoint.gauges_);
  return endpoint;
}

}  // namespace cogd
