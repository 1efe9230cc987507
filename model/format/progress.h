#pragma once

#include <string>

namespace cogd {

// How far a training has come. cogd-train writes it as a line "progress STAGE DONE".
struct Progress {
  std::string stage;
  double done = 0;  // The share of the whole work, from 0 to 1.

  bool operator==(const Progress&) const = default;
};

}  // namespace cogd
