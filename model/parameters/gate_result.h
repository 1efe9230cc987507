#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cogd {

// How well a model predicted answers that were held out of its training.
struct Quality {
  int64_t answers = 0;
  double log_loss = 0;
  double irt_log_loss = 0;
  std::optional<double> active_log_loss;  // Of the model that was active, if it had not seen them.
};

// What the gate decided about a model. It is stored beside the model.
struct GateResult {
  std::string rejection;           // Why the model may not serve; empty if it may.
  std::optional<Quality> quality;  // Empty if no answers were held out.
};

}  // namespace cogd
