#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/gate/trial.h"
#include "model/model.h"

// Decides whether a newly trained model may serve.
namespace cogd {

// Of the predictions of a trial's held-out answers.
struct Quality {
  int64_t answers = 0;
  double log_loss = 0;
  double irt_log_loss = 0;
};

struct Verdict {
  std::string objection;           // Empty if the candidate passes.
  std::optional<Quality> quality;  // The twin's.
};

// The candidate was trained on the whole course, so it has seen the held-out answers. Its `twin`
// was trained in the same way on `trial.training`, unless that was not worth it. Both must predict
// the held-out answers as well as plain IRT, and the candidate must tell students apart.
Verdict Judge(const Model& candidate, const std::optional<Model>& twin, const Trial& trial);

}  // namespace cogd
