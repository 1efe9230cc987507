#pragma once

#include <limits>
#include <string>
#include <vector>

#include "model/course/irt_parameters.h"

namespace cogd {

struct Level {
  static constexpr double kNoCut = -std::numeric_limits<double>::infinity();

  std::string name;
  double cut_score = kNoCut;  // The lowest scaled score that is in it.
};

// How overall abilities are told to users.
struct ReportingScale {
  LinearScale scale;
  std::vector<Level> levels;  // Lowest first.

  // With one for the scores below the first cut, if that has no level yet.
  std::vector<Level> AllLevels() const {
    std::vector<Level> all = levels;
    if (!all.empty() && all[0].cut_score != Level::kNoCut) {
      all.insert(all.begin(), {"below " + levels[0].name});
    }
    return all;
  }
};

}  // namespace cogd
