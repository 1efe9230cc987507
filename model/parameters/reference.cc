#include "model/parameters/reference.h"

#include <algorithm>

#include "model/parameters/expected_score.h"

namespace cogd {
namespace {

// The typical exercise is drawn towards other concepts', which misstates a concept with few.
void MatchMeanScores(const Model& model, Reference& reference) {
  Eigen::VectorXd scores = Eigen::VectorXd::Zero(reference.answers.size());
  Eigen::VectorXd weights = scores;
  for (const Exercise& exercise : model.exercises) {
    ResponseCurve curve = exercise.curve;
    curve.guess = 0;  // Proficiency is the chance of knowing.
    const double score = curve.ExpectedScore(
        {model.dynamics.rates.start_level, model.population.Variance(curve.relevance)});
    // An exercise with several labels is wholly one of each concept's.
    const auto label_count = static_cast<double>(std::max<size_t>(exercise.labels.given.size(), 1));
    for (const auto& [dimension, share] : curve.relevance) {
      scores(dimension) += label_count * share * score;
      weights(dimension) += label_count * share;
    }
  }
  for (int leaf = 0; leaf < model.tree.leaf_count(); ++leaf) {
    if (reference.answers(leaf) == 0) continue;
    reference.difficulty(leaf) = DifficultyForScore(
        model, {{{leaf, 1.0}}, reference.discrimination(leaf)}, scores(leaf) / weights(leaf));
  }
}

}  // namespace

Reference OwnReference(const Model& model, bool is_practice) {
  const TypicalExercises& typical = model.typical;
  Reference reference{typical.discrimination, typical.difficulty,
                      Eigen::VectorXd::Zero(typical.difficulty.size())};
  for (const Exercise& exercise : model.exercises) {
    for (const auto& [dimension, weight] : exercise.curve.relevance) {
      reference.answers(dimension) += weight * static_cast<double>(exercise.response_count);
    }
  }
  if (!is_practice) {
    MatchMeanScores(model, reference);
    return reference;
  }
  const Rates& rates = model.dynamics.rates;
  const Eigen::ArrayXd flattening = typical.discrimination.unaryExpr([&](double a) {
    return Kappa(typical.difficulty_variance +
                 a * a * (rates.form_variance + rates.memory_variance));
  });
  reference.discrimination.array() *= flattening;
  reference.difficulty.array() *= flattening;
  return reference;
}

}  // namespace cogd
