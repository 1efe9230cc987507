#pragma once

#include <optional>
#include <span>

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
  // In folds the gap must also exceed this over the root of the number of answers. Models that are
  // trained on so few differ by chance and by their priors, which the standard error does not show.
  double min_gap_in_folds = 3;
  // Proficiency has collapsed if its spread between students is below this share of the spread that
  // IRT finds, unless that is itself negligible.
  double min_spread_share = 0.1;
  double negligible_spread = 0.01;
  int max_diagnoses = 200;  // The spread is measured on at most this many students.
  // A model whose ability stands still is judged forwards on at most this many answers, which have
  // at most so many earlier ones in all.
  size_t max_still_predictions = 2500;
  size_t max_still_work = 2'000'000;
};

// A holdout, and the model that was trained like the candidate but without the held-out answers.
struct Trial {
  Holdout holdout;
  std::optional<Model> model;  // Empty for HoldoutKind::kNone.
};

// Decides whether a newly trained model may serve. The candidate was trained on the whole course,
// so it has seen the held-out answers. Over all trials together, both it and the trials' models
// must predict those answers as well as plain IRT does, and the candidate must tell students apart.
//
// If the holdout is of answers that `active` has not seen, both must also predict them as well as
// that model does. It is null if the course has none.
//
// A model is judged forwards, on each held-out answer of a history from the earlier ones. A model
// without dynamics is also judged on any answers that were held out at random, and the result's
// quality is then that of those answers.
GateResult RunGate(const Model& candidate, std::span<const Trial> trials,
                   const Model* active = nullptr, const GateOptions& options = {});

}  // namespace cogd
