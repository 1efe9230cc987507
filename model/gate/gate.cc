#include "model/gate/gate.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <vector>

#include "model/evaluation/figures.h"
#include "model/gate/plain_irt.h"
#include "model/predictor.h"

namespace cogd {
namespace {

constexpr double kStandardErrors = 3;
// With many answers the standard error is tiny, and a gap below this harms nobody.
constexpr double kMinNoise = 0.005;
constexpr double kMinChance = 1e-6;
constexpr int kMaxDiagnoses = 1000;
constexpr double kMinSpreadShare = 0.1;  // Of the spread that IRT finds.
constexpr double kNegligibleSpread = 0.01;

double LogLoss(double chance, double score) {
  chance = std::clamp(chance, kMinChance, 1 - kMinChance);
  return -score * std::log(chance) - (1 - score) * std::log(1 - chance);
}

std::vector<Observation> Seen(const Model& model, const DataSet& data, int student) {
  std::vector<Observation> observations;
  for (const auto& [exercise, score] : data.scores.Row(student)) {
    observations.push_back({&model.FindExercise(data.exercises.ids()[exercise]).curve, score});
  }
  return observations;
}

struct Comparison {
  Quality quality;
  bool is_worse = false;
};

Comparison Compare(const Model& model, const PlainIrt& irt, const Trial& trial) {
  std::vector<double> losses;
  std::vector<double> gaps;
  for (int student = 0; student < std::ssize(trial.held_out); ++student) {
    if (trial.held_out[student].empty()) continue;
    const Predictor predictor(model, Seen(model, trial.training, student));
    for (const auto& [id, score] : trial.held_out[student]) {
      losses.push_back(LogLoss(predictor.ExpectedScore(model.FindExercise(id).curve), score));
      gaps.push_back(losses.back() -
                     LogLoss(irt.ExpectedScore(student, trial.training.exercises.Find(id)), score));
    }
  }
  const double loss = SpreadOf(losses).mean;
  const Spread gap = SpreadOf(gaps);
  const double noise = kStandardErrors * gap.deviation / std::sqrt(gaps.size());
  // Too few answers give NaN, and so no objection.
  return {{std::ssize(losses), loss, loss - gap.mean}, gap.mean > noise && gap.mean > kMinNoise};
}

// Whether no concept's proficiency varies between students, although their results do.
bool HasCollapsed(const Model& model, const PlainIrt& irt, const DataSet& data) {
  std::vector<double> by_irt;
  std::vector<std::vector<double>> by_node(model.tree.node_count());
  const int stride = 1 + data.students.size() / kMaxDiagnoses;
  for (int student = 0; student < data.students.size(); student += stride) {
    by_irt.push_back(irt.ExpectedScore(student, std::nullopt));
    const std::vector<Proficiency> diagnosis =
        Diagnose(model, Seen(model, data, student), kDefaultMasteryThreshold);
    for (size_t node = 0; node < by_node.size(); ++node) {
      by_node[node].push_back(diagnosis[node].expected);
    }
  }
  const double expected = SpreadOf(by_irt).deviation;
  return expected > kNegligibleSpread && std::ranges::none_of(by_node, [&](const auto& values) {
           return SpreadOf(values).deviation >= kMinSpreadShare * expected;
         });
}

std::string Objection(const Comparison& comparison) {
  if (!comparison.is_worse) return "";
  const Quality& quality = comparison.quality;
  return std::format(
      "it predicts worse than plain IRT: log loss {:.4f} against {:.4f} on {} answers",
      quality.log_loss, quality.irt_log_loss, quality.answers);
}

}  // namespace

Verdict Judge(const Model& candidate, const std::optional<Model>& twin, const Trial& trial) {
  if (!candidate.IsFinite()) return {"a parameter is not finite"};
  const PlainIrt irt(trial.training);
  Verdict verdict;
  if (twin) {
    const Comparison comparison = Compare(*twin, irt, trial);
    verdict.objection = Objection(comparison);
    if (comparison.quality.answers > 0) verdict.quality = comparison.quality;
  }
  if (HasCollapsed(candidate, irt, trial.training)) {
    verdict.objection = "proficiency has collapsed: it is nearly the same for every student";
  }
  if (verdict.objection.empty()) verdict.objection = Objection(Compare(candidate, irt, trial));
  return verdict;
}

}  // namespace cogd
