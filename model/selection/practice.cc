#include "model/selection/practice.h"

#include "model/selection/outlook.h"

namespace cogd {
namespace {

// Missing the wanted chance by 0.1 costs as much as 0.05 of proficiency, and by 0.3 as 0.45.
constexpr float kMissWeight = 5;
constexpr double kReliefPerExercise = 0.05;

}  // namespace

Practice::Practice(const Bank& bank, const Predictor& predictor,
                   std::span<const Proficiency> diagnosis, std::span<const int> nodes,
                   double success_rate)
    : bank_(&bank),
      mean_(predictor.Mean()),
      weakness_(Eigen::VectorXd::Zero(GeneralDimension(bank.tree()) + 1)),
      success_rate_(static_cast<float>(success_rate)) {
  for (const int node : nodes) {
    for (const int leaf : bank.tree().LeavesUnder(node)) {
      weakness_(leaf) = 1 - diagnosis[bank.tree().NodeOfLeaf(leaf)].expected;
    }
  }
}

Eigen::ArrayXf Practice::Merits(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const {
  using StyleVector = Eigen::Matrix<double, kStyleCount, 1>;
  const StyleVector styles = mean_.tail<kStyleCount>();
  Eigen::ArrayXf logits(exercises.size());
  Eigen::ArrayXf weaknesses(exercises.size());
  for (int i = 0; i < logits.size(); ++i) {
    const ResponseCurve& curve = (*bank_)[exercises[i]].curve;
    double ability = 0;
    double weakness = 0;
    for (const ConceptWeight& part : curve.relevance) {
      ability += part.weight * mean_(part.dimension);
      weakness += part.weight * weakness_(part.dimension);
    }
    logits(i) = static_cast<float>(curve.Logit({ability, 0}).mean +
                                   styles.dot(StyleVector::Map(curve.style.data())));
    weaknesses(i) = static_cast<float>(weakness);
  }
  return weaknesses - kMissWeight * (ChancesOf(kappa, logits) - success_rate_).square();
}

void Practice::Expect(int exercise) {
  for (const ConceptWeight& part : (*bank_)[exercise].curve.relevance) {
    weakness_(part.dimension) -= kReliefPerExercise * part.weight;
  }
}

}  // namespace cogd
