#include "model/selection/information_gain.h"

#include <numeric>
#include <vector>

#include <gmock/gmock.h>

#include "model/items/logistic.h"
#include "tests/model/random_model.h"

namespace cogd {
namespace {

// The reference keeps the whole covariance, and takes each gain from its definition.
TEST(InformationGain, FollowsManyExpectedAnswersAsTheDenseCovarianceDoes) {
  std::mt19937 random(1);
  Model model = EvenModel(12, 5);
  for (int number = 0; Exercise& exercise : model.exercises) {
    std::vector<int> leaves(12);
    std::iota(leaves.begin(), leaves.end(), 0);
    std::ranges::shuffle(leaves, random);
    leaves.resize(1 + number++ % 12);
    exercise.curve.relevance = EvenRelevance(leaves);
    exercise.curve.discrimination = 0.5 + number % 3;
  }
  const CurveTable curves(model);
  const Bank bank(model, curves);
  const std::vector<Observation> observations = Observe(model, RandomResponses(model, 5, random));
  const Student student(model, observations);
  const std::vector<Proficiency> diagnosis = student.Diagnose();
  const Belief& belief = student.BeliefAt();
  const std::vector<int> targets = {0, 3, 4, 9};
  std::vector<int> candidates(model.exercises.size());
  std::iota(candidates.begin(), candidates.end(), 0);
  InformationGain information_gain(bank, belief, diagnosis, targets, candidates);

  Eigen::MatrixXd covariance = belief.Covariance().cast<double>();
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(covariance.rows());
  for (const int leaf : targets) {
    weights(leaf) = std::pow(diagnosis[leaf].upper - diagnosis[leaf].lower, 2);
  }
  weights = weights.cwiseQuotient(covariance.diagonal()) / weights.sum();
  const auto drop_by = [&](int exercise) -> Eigen::MatrixXd {
    const ResponseCurve& curve = model.exercises[exercise].curve;
    Eigen::VectorXd slope = Eigen::VectorXd::Zero(covariance.rows());
    for (const auto& [leaf, weight] : curve.relevance) slope(leaf) = curve.discrimination * weight;
    const Eigen::VectorXd link = covariance * slope;
    const double kappa = Kappa(slope.dot(link) + curve.difficulty_variance);
    const double chance =
        Sigmoid(kappa * (slope.dot(belief.Mean().head(slope.size())) - curve.difficulty));
    return kappa * kappa * chance * (1 - chance) * link * link.transpose();
  };
  while (!candidates.empty()) {
    const Eigen::ArrayXf gains = information_gain.Forecasts().gain;
    for (int place = 0; place < gains.size(); ++place) {
      const double expected = weights.dot(drop_by(candidates[place]).diagonal());
      ASSERT_NEAR(gains(place), expected, 0.01 * expected + 1e-7) << candidates.size();
    }
    const int place = static_cast<int>(random() % candidates.size());
    covariance -= drop_by(candidates[place]);
    information_gain.Remove(place);
    information_gain.Expect(candidates[place]);
    candidates.erase(candidates.begin() + place);
  }
}

}  // namespace
}  // namespace cogd
