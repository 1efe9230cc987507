#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <prometheus/labels.h>
#include <prometheus/metric_family.h>

#include "storage/postgres/database.h"

namespace cogd {

// The current values that one scrape collects.
class Gauges {
 public:
  template <typename Number>
  void Add(const std::string& name, const std::string& help, Number value,
           const prometheus::Labels& labels = {}) {
    AddSeries(name, help, static_cast<double>(value), labels);
  }

  std::vector<prometheus::MetricFamily> Take() && { return std::move(families_); }

 private:
  void AddSeries(const std::string& name, const std::string& help, double value,
                 const prometheus::Labels& labels);

  std::vector<prometheus::MetricFamily> families_;
};

// Adds the gauges of the job queue and of the most recently written courses. All servers of one
// database report the same values.
void ReadInstallation(const storage::Database& database, int max_courses, Gauges& gauges);

}  // namespace cogd
