#include "server/monitoring/endpoint.h"

#include <unistd.h>

#include <exception>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "launcher/resident_memory.h"
#include "storage/postgres/full_disk.h"

namespace cogd {
namespace {

class ScrapedGauges final : public prometheus::Collectable {
 public:
  explicit ScrapedGauges(MetricsEndpoint::ReadGauges read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Gauges gauges;
    gauges.Add("process_resident_memory_bytes", "Memory in use.", ResidentBytes(getpid()));
    read_(gauges);
    gauges.Add("cogd_database_disk_full", "1 if this process has lately found the disk full.",
               storage::WasDiskFullLately());
    return std::move(gauges).Take();
  }

 private:
  MetricsEndpoint::ReadGauges read_;
};

// Throws if it cannot listen. As in gRPC, "[::]" is every address of IPv6 and IPv4, or of IPv4
// alone on a host without IPv6.
std::unique_ptr<prometheus::Exposer> Listen(const std::string& address) {
  std::string_view port = address;
  if (!absl::ConsumePrefix(&port, "[::]:")) return std::make_unique<prometheus::Exposer>(address);
  try {
    return std::make_unique<prometheus::Exposer>(absl::StrCat("+", port));  // CivetWeb's spelling.
  } catch (const std::exception&) {
    return std::make_unique<prometheus::Exposer>(absl::StrCat("0.0.0.0:", port));
  }
}

}  // namespace

absl::StatusOr<MetricsEndpoint> MetricsEndpoint::Start(const std::string& address,
                                                       const Metrics& metrics, ReadGauges read) {
  MetricsEndpoint endpoint;
  try {
    endpoint.exposer_ = Listen(address);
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
