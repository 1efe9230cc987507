#include "model/selection/practice.h"

#include <algorithm>

#include "model/items/logistic.h"

namespace cogd {
namespace {

// Missing the wanted chance by 0.1 costs as much as 0.05 of proficiency, and missing it by 0.3 as
// much as 0.45.
constexpr float kMissWeight = 5;
constexpr float kReliefPerExercise = 0.05;

}  // namespace

Practice::Practice(const Bank& bank, const Eigen::VectorXd& mean,
                   std::span<const Proficiency> diagnosis, std::span<const int> nodes,
                   double success_rate)
    : bank_(&bank),
      mean_(mean.cast<float>()),
      weakness_(Eigen::VectorXf::Zero(GeneralDimension(bank.tree()) + 1)),
      success_rate_(static_cast<float>(success_rate)) {
  for (const int node : nodes) {
    for (const int leaf : bank.tree().LeavesUnder(node)) {
      weakness_(leaf) = static_cast<float>(1 - diagnosis[bank.tree().NodeOfLeaf(leaf)].expected);
    }
  }
}

void Practice::SetChance(int exercise, double chance) {
  set_chances_.emplace_back(exercise, static_cast<float>(chance));
}

float Practice::Miss(double chance) const {
  const float gap = static_cast<float>(chance) - success_rate_;
  return kMissWeight * (gap * gap);
}

Eigen::ArrayXf Practice::Misses(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const {
  using StyleVector = Eigen::Matrix<float, kStyleCount, 1>;
  const StyleVector styles = mean_.tail<kStyleCount>();
  const CurveTable& curves = bank_->curves();
  Eigen::ArrayXf logits(exercises.size());
  std::vector<Scoring> scorings(exercises.size());
  for (int i = 0; i < logits.size(); ++i) {
    float ability = 0;
    for (const auto& [dimension, weight] : curves.RelevanceOf(exercises[i])) {
      ability += weight * mean_(dimension);
    }
    const CurveTable::Curve& curve = curves.CurveOf(exercises[i]);
    logits(i) = curve.discrimination * ability - curve.difficulty +
                styles.dot(StyleVector::Map(curves.StyleOf(exercises[i]).data()));
    scorings[i] = curve.scoring;
  }
  const Logistic<Eigen::ArrayXf> knowing = LogisticAt(kappa * logits);
  Eigen::ArrayXf chances = TermsOfEach(scorings, knowing, knowing.chance).expected;
  for (const auto& [exercise, chance] : set_chances_) {
    const auto found = std::ranges::lower_bound(exercises, exercise);
    if (found != exercises.end() && *found == exercise) chances(found - exercises.begin()) = chance;
  }
  return kMissWeight * (chances - success_rate_).square();
}

Eigen::ArrayXf Practice::Merits(std::span<const int> exercises, const Eigen::ArrayXf& kappa) const {
  const CurveTable& curves = bank_->curves();
  const Eigen::ArrayXf misses = Misses(exercises, kappa);
  Eigen::VectorXf least_misses = Eigen::VectorXf::Constant(weakness_.size(), kMissWeight);
  std::vector<int> main_dimensions(exercises.size());
  Eigen::ArrayXf merits = -misses;
  for (int i = 0; i < merits.size(); ++i) {
    const std::span<const Entry> relevance = curves.RelevanceOf(exercises[i]);
    for (const auto& [dimension, weight] : relevance) merits(i) += weight * weakness_(dimension);
    main_dimensions[i] = std::ranges::max_element(relevance, {}, &Entry::value)->column;
    least_misses(main_dimensions[i]) = std::min(least_misses(main_dimensions[i]), misses(i));
  }
  return merits + least_misses(main_dimensions).array();
}

void Practice::Expect(int exercise) {
  for (const auto& [dimension, weight] : bank_->curves().RelevanceOf(exercise)) {
    weakness_(dimension) -= kReliefPerExercise * weight;
  }
}

}  // namespace cogd
