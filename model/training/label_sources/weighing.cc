#include "model/training/label_sources/weighing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/Cholesky>

#include "model/parameters/relevance.h"

namespace cogd {
namespace {

struct Case {
  ScoreTable table;
  Eigen::VectorXf truth;  // By row: 1 for a true candidate.
  double weight;
  int part;
};

// The log posterior of the weights, its slope, and Fisher's information.
struct Fit {
  double value;
  Eigen::VectorXd slope;
  Eigen::MatrixXd curvature;
};

// Any one of an exercise's labels counts as right.
void AddCase(const Case& each, const Eigen::VectorXf& weights, Fit& fit) {
  const Eigen::VectorXf chances = each.table.Chances(weights);
  const Eigen::VectorXf true_chances = chances.cwiseProduct(each.truth);
  const Eigen::MatrixXf centred =
      each.table.scores.rowwise() - chances.transpose() * each.table.scores;
  fit.value += each.weight * std::log(true_chances.sum());
  fit.slope +=
      each.weight * (centred.transpose() * true_chances / true_chances.sum()).cast<double>();
  fit.curvature +=
      each.weight *
      centred.transpose().lazyProduct((chances.asDiagonal() * centred).eval()).cast<double>();
}

// Newton's step, in which a weight at 0 that would fall stays there.
Eigen::VectorXd NewtonStep(Fit fit, const Eigen::VectorXd& weights) {
  for (int source = 0; source < weights.size(); ++source) {
    if (weights(source) > 0 || fit.slope(source) > 0) continue;
    fit.curvature.row(source).setZero();
    fit.curvature.col(source).setZero();
    fit.curvature(source, source) = 1;
  }
  return fit.curvature.llt().solve(fit.slope);
}

Eigen::VectorXd FitWeights(std::span<const Case> cases, int part_left_out,
                           const Eigen::VectorXd& defaults, const WeighingOptions& options) {
  const Eigen::VectorXd precisions =
      (options.relative_deviation * defaults.array() + options.min_deviation).square().inverse();
  const auto fit_at = [&](const Eigen::VectorXd& weights) {
    const Eigen::VectorXd pull = precisions.cwiseProduct(defaults - weights);
    Fit fit{-pull.dot(defaults - weights) / 2, pull, precisions.asDiagonal()};
    for (const Case& each : cases) {
      if (each.part != part_left_out) AddCase(each, weights.cast<float>(), fit);
    }
    return fit;
  };
  // Weights that are too high flatten the likelihood, so the search comes from below.
  Eigen::VectorXd weights = defaults / 4;
  Fit fit = fit_at(weights);
  double length = 1;
  for (int step = 0; step < options.max_steps; ++step) {
    const Eigen::VectorXd next = (weights + length * NewtonStep(fit, weights)).cwiseMax(0);
    Fit next_fit = fit_at(next);
    const double gain = next_fit.value - fit.value;
    length = gain > 0 ? 1 : length / 2;
    if (gain > 0) {
      weights = next;
      fit = std::move(next_fit);
    }
    if (std::abs(gain) < options.tolerance) break;
  }
  return weights;
}

std::vector<Case> CasesOf(std::span<const Check> checks, int part_count) {
  std::vector<Case> cases;
  for (int number = 0; number < std::ssize(checks); ++number) {
    const auto& [source_scores, hidden, true_leaves] = checks[number];
    ScoreTable table = source_scores->Scores(hidden.exercise, true_leaves);
    Eigen::VectorXf truth = Eigen::VectorXf::Zero(table.counts.size());
    for (int i = 0; i < std::ssize(table.leaves); ++i) {
      truth(i) = std::ranges::binary_search(true_leaves, table.leaves[i]) ? 1 : 0;
    }
    // No weights could find a concept that is no candidate.
    if (truth.sum() == 0) continue;
    cases.push_back({std::move(table), truth, hidden.weight, number % part_count});
  }
  return cases;
}

}  // namespace

std::vector<ConceptWeight> Weighing::Infer(const SourceScores& source_scores, int exercise,
                                           std::span<const int> ruled_out) const {
  std::vector<ConceptWeight> probabilities = source_scores.Probabilities(exercise, weights);
  confidence.Apply(probabilities);
  return LikeliestConcepts(std::move(probabilities), source_scores.leaf_count(), ruled_out);
}

Weighing WeighSources(std::span<const Check> checks, const Eigen::VectorXd& default_weights,
                      int leaf_count, const WeighingOptions& options) {
  const std::vector<Case> cases = CasesOf(checks, options.check_parts);
  // The last leaves no part out.
  std::vector<Eigen::VectorXd> weights(options.check_parts + 1);
#pragma omp parallel for schedule(dynamic)
  for (int part = 0; part <= options.check_parts; ++part) {
    weights[part] = FitWeights(cases, part, default_weights, options);
  }
  std::vector<CheckedGuess> guesses;
  for (int number = 0; number < std::ssize(checks); ++number) {
    const auto& [source_scores, hidden, true_leaves] = checks[number];
    const auto [likeliest, probability] =
        LikeliestConcepts(
            source_scores->Probabilities(hidden.exercise, weights[number % options.check_parts]),
            leaf_count, {})
            .front();
    guesses.push_back(
        {probability, std::ranges::binary_search(true_leaves, likeliest), hidden.weight});
  }
  return {weights.back(), Confidence(guesses, leaf_count, options.confidence)};
}

}  // namespace cogd
