#pragma once

#include <memory>
#include <string>

#include "server/monitoring/gauges.h"
#include "server/rpc/calls/server.h"
#include "tests/support/caller.h"
#include "tests/support/test_database.h"

namespace cogd {

inline std::string Repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

// A server without a worker, on a database of its own that has the empty course "maths".
// NOLINTNEXTLINE(misc-multiple-inheritance): a fixture must derive from Test.
class RunningServer : public ::testing::Test, public Caller {
 protected:
  explicit RunningServer(std::string database_url = MigratedDatabase())
      : url(std::move(database_url)) {
    ReplaceServer();
    Call(&Courses::CreateCourse);
  }

  // Later calls go to a new server on the same database.
  void ReplaceServer(ServerOptions options = {}) {
    options.address = "127.0.0.1:0";
    server = Must(Server::Start(options, url, metrics));
    channel = ChannelTo(Address());
  }

  std::string Address() const { return absl::StrCat("127.0.0.1:", server->port()); }

  // Returns the value of the first series with this name.
  double Gauge(const std::string& name) const {
    Gauges gauges;
    server->Report(gauges);
    for (const prometheus::MetricFamily& family : std::move(gauges).Take()) {
      if (family.name == name) return family.metric.at(0).gauge.value;
    }
    throw std::runtime_error("there is no gauge " + name);
  }

  std::string url;
  Metrics metrics;
  std::unique_ptr<Server> server;
};

}  // namespace cogd
