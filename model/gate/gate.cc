#include "model/gate/gate.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <vector>

#include "model/evaluation/figures.h"
#include "model/gate/plain_irt.h"
#include "model/student/predictor.h"

namespace cogd {
namespace {

struct Comparison {
  Quality quality;
  bool is_worse = false;
};

Comparison Compare(const Model& model, const PlainIrt& irt, const Holdout& holdout,
                   const GateOptions& options) {
  std::vector<double> losses;
  std::vector<double> gaps;
  for (int student = 0; student < std::ssize(holdout.held_out); ++student) {
    if (holdout.held_out[student].empty()) continue;
    const Predictor predictor(model, Observe(model, holdout.training.ResponsesOf(student)));
    for (const Response& response : holdout.held_out[student]) {
      const std::string& id = response.exercise;
      const double score = response.Fraction();
      losses.push_back(LogLoss(score, predictor.ExpectedScore(id)));
      gaps.push_back(
          losses.back() -
          LogLoss(score, irt.ExpectedScore(student, holdout.training.exercises.Find(id))));
    }
  }
  const double loss = SpreadOf(losses).mean;
  const Spread gap = SpreadOf(gaps);
  const double noise = options.standard_errors * gap.deviation / std::sqrt(gaps.size());
  // Too few answers give NaN, and so no rejection.
  return {{std::ssize(losses), loss, loss - gap.mean},
          gap.mean > noise && gap.mean > options.min_gap};
}

// Whether no concept's proficiency varies between students, although their results do.
bool HasCollapsed(const Model& model, const PlainIrt& irt, const DataSet& data,
                  const GateOptions& options) {
  std::vector<double> by_irt;
  std::vector<std::vector<double>> by_node(model.tree.node_count());
  const int stride = 1 + data.students.size() / options.max_diagnoses;
  for (int student = 0; student < data.students.size(); student += stride) {
    by_irt.push_back(irt.ExpectedScore(student, std::nullopt));
    const std::vector<Proficiency> diagnosis =
        Diagnose(model, Observe(model, data.ResponsesOf(student)), kDefaultMasteryThreshold);
    for (size_t node = 0; node < by_node.size(); ++node) {
      by_node[node].push_back(diagnosis[node].expected);
    }
  }
  const double expected = SpreadOf(by_irt).deviation;
  return expected > options.negligible_spread &&
         std::ranges::none_of(by_node, [&](const auto& values) {
           return SpreadOf(values).deviation >= options.min_spread_share * expected;
         });
}

std::string RejectionFor(const Comparison& comparison) {
  if (!comparison.is_worse) return "";
  const Quality& quality = comparison.quality;
  return std::format(
      "it predicts worse than plain IRT: log loss {:.4f} against {:.4f} on {} answers",
      quality.log_loss, quality.irt_log_loss, quality.answers);
}

}  // namespace

GateResult RunGate(const Model& candidate, const std::optional<Model>& holdout_model,
                   const Holdout& holdout, const GateOptions& options) {
  if (!candidate.IsFinite()) return {"a parameter is not finite"};
  const PlainIrt irt(holdout.training);
  GateResult gate_result;
  if (holdout_model) {
    const Comparison comparison = Compare(*holdout_model, irt, holdout, options);
    gate_result.rejection = RejectionFor(comparison);
    if (comparison.quality.answers > 0) gate_result.quality = comparison.quality;
  }
  if (HasCollapsed(candidate, irt, holdout.training, options)) {
    gate_result.rejection = "proficiency has collapsed: it is nearly the same for every student";
  }
  if (gate_result.rejection.empty())
    gate_result.rejection = RejectionFor(Compare(candidate, irt, holdout, options));
  return gate_result;
}

}  // namespace cogd
