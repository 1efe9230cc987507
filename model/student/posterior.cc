#include "model/student/posterior.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "model/course/cancellation.h"
#include "model/student/dense_solver.h"
#include "model/student/tree_solver.h"

namespace cogd {
namespace {

constexpr int kMaxSteps = 200;
// Of the last step. Steps shrink about tenfold, so proficiency is within about 1e-6.
constexpr double kTolerance = 1e-4;
// A full Newton step overshoots where the sigmoid is flat, so no logit may move further at once.
constexpr double kMaxLogitStep = 2;

std::shared_ptr<Solver> SolverFor(const Population& population,
                                  std::span<const Observation> observations) {
  if (population.is_dense()) return std::make_shared<DenseSolver>(population.dense, observations);
  const auto solver = std::make_shared<TreeSolver>(population);
  solver->Reset(observations);
  return solver;
}

}  // namespace

Posterior::Posterior(const Population& population, std::span<const Observation> observations)
    : sites_(observations.size()), abilities_(observations.size()) {
  const std::shared_ptr<Solver> solver = SolverFor(population, observations);
  std::vector<Gaussian> guesses(observations.size(), {0, 1});
  if (population.is_dense()) {
    // Starting from the prior costs a step, and keeps a stored model's results to the last digit.
    solver->Solve(sites_);
    for (size_t i = 0; i < guesses.size(); ++i) guesses[i] = solver->AbilityOn(i);
  }
  double damping = 1;
  double last_change = std::numeric_limits<double>::infinity();
  for (int step = 0; step < kMaxSteps && last_change > kTolerance; ++step) {
    ThrowIfCancelled();
    for (size_t i = 0; i < observations.size(); ++i) {
      sites_[i] = SiteAt(*observations[i].curve, observations[i].score, guesses[i]);
    }
    solver->Solve(sites_);
    double change = 0;
    for (size_t i = 0; i < observations.size(); ++i) {
      abilities_[i] = solver->AbilityOn(i);
      change = std::max(
          {change, std::abs(abilities_[i].variance - guesses[i].variance),
           std::abs(abilities_[i].mean - guesses[i].mean) * observations[i].curve->discrimination});
    }
    // Mean and variance can chase each other in a circle; shorter steps end that.
    if (change >= last_change) damping = std::max(0.7 * damping, 0.2);
    last_change = change;
    const double share = damping * kMaxLogitStep / std::max(change, kMaxLogitStep);
    for (size_t i = 0; i < observations.size(); ++i) {
      guesses[i].mean += share * (abilities_[i].mean - guesses[i].mean);
      guesses[i].variance += share * (abilities_[i].variance - guesses[i].variance);
    }
  }
  solver_ = solver;
}

}  // namespace cogd
