#include "model/student/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "model/items/logistic.h"

namespace cogd {
namespace {

Proficiency Summarise(Gaussian logit, double threshold_logit, int answers) {
  const double deviation = std::sqrt(logit.variance);
  const double reach = kNormal95thPercentile * deviation;
  const double standard_gap = (logit.mean - threshold_logit) / deviation;
  const double expected = Integrate(logit).chance;
  // Near 0 and 1 a very wide distribution is so skewed that its mean can lie outside the interval.
  return {.expected = expected,
          .lower = std::min(expected, Sigmoid(logit.mean - reach)),
          .upper = std::max(expected, Sigmoid(logit.mean + reach)),
          .mastery_probability = NormalCdf(standard_gap),
          .answers = answers};
}

}  // namespace

ResponseCurve TypicalCurve(const Model& model, int node) {
  ResponseCurve typical{.discrimination = 0};
  const std::vector<int>& leaves = model.tree.LeavesUnder(node);
  const double share = 1 / static_cast<double>(leaves.size());
  const auto add = [&](const auto& exercises) {
    for (const int leaf : leaves) {
      typical.discrimination += share * exercises.discrimination(leaf);
      typical.difficulty += share * exercises.difficulty(leaf);
    }
  };
  model.reference.answers.size() > 0 ? add(model.reference) : add(model.typical);
  return typical;
}

std::vector<Proficiency> DiagnosisOf(const Model& model, std::span<const int> answers,
                                     const Belief& belief, double mastery_threshold) {
  const std::vector<Gaussian> abilities = belief.MeanAbilities(model.tree);
  const double threshold_logit = Logit(mastery_threshold);
  std::vector<Proficiency> proficiencies(model.tree.node_count());
  for (int node = 0; node < model.tree.node_count(); ++node) {
    proficiencies[node] =
        Summarise(TypicalCurve(model, node).Logit(abilities[node]), threshold_logit, answers[node]);
  }
  return proficiencies;
}

}  // namespace cogd
