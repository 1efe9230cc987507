#pragma once

#include <optional>

#include "model/gate/holdout.h"
#include "model/parameters/gate_result.h"
#include "model/parameters/model.h"

namespace cogd {

// Each of these trades bad models that pass against sound ones that are rejected.
struct GateOptions {
  // A model is worse than a rival if its log loss is higher by both of these. With many answers
  // the standard error is tiny, and a gap below `min_gap` harms nobody.
  double standard_errors = 3;
  double min_gap = 0.005;
  // Proficiency has collapsed if its spread between students is below this share of the spread that
  // IRT finds, unless that is itself negligible.
  double min_spread_share = 0.1;
  double negligible_spread = 0.01;
  int max_diagnoses = 200;  // The spread is measured on at most this many students.
};

// Decides whether a newly trained model may serve. The candidate was trained on the whole course,
// so it has seen the held-out answers. `holdout_model` was trained in the same way without them,
// unless the course is too small. Both must predict those answers as well as plain IRT does, and
// the candidate must tell students apart.
//
// If the holdout is of answers that `active` has not seen, both must also predict them as well as
// that model does. It is null if the course has none.
//
// A model is judged forwards, on each held-out answer of a history from the earlier ones. A model
// without dynamics is also judged on any answers that were held out at random, and the result's
// quality is then that of those answers.
GateResult RunGate(const Model& candidate, const std::optional<Model>& holdout_model,
                   const Holdout& holdout, const Model* active = nullptr,
                   const GateOptions& options = {});

}  // namespace cogd
