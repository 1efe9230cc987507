#include "model/student/posterior.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "model/course/cancellation.h"
#include "model/student/tree_solver.h"

namespace cogd {
namespace {

constexpr int kMaxSteps = 200;
// Of the last step. Steps shrink about tenfold, so proficiency is within about 1e-6.
constexpr double kTolerance = 1e-4;
// A full Newton step overshoots where the sigmoid is flat, so no logit may move further at once.
constexpr double kMaxLogitStep = 2;

}  // namespace

[[gnu::flatten]] Belief Posterior(const Population& population,
                                  std::span<const Observation> observations, Styles styles,
                                  std::vector<Gaussian>* left_out) {
  TreeSolver solver(population, styles);
  solver.Reset(observations);
  std::vector<Site> sites(observations.size());
  std::vector<Gaussian> abilities(observations.size());
  std::vector<Gaussian> guesses(observations.size(), {0, 1});
  double damping = 1;
  double last_change = std::numeric_limits<double>::infinity();
  for (int step = 0; step < kMaxSteps && last_change > kTolerance; ++step) {
    ThrowIfCancelled();
    for (size_t i = 0; i < observations.size(); ++i) {
      sites[i] = SiteAt(*observations[i].curve, observations[i].score, guesses[i]);
    }
    solver.Solve(sites);
    double change = 0;
    for (size_t i = 0; i < observations.size(); ++i) {
      abilities[i] = solver.AbilityOn(i);
      change = std::max(
          {change, std::abs(abilities[i].variance - guesses[i].variance),
           std::abs(abilities[i].mean - guesses[i].mean) * observations[i].curve->discrimination});
    }
    // Mean and variance can chase each other in a circle; shorter steps end that.
    if (change >= last_change) damping = std::max(0.7 * damping, 0.2);
    last_change = change;
    const double share = damping * kMaxLogitStep / std::max(change, kMaxLogitStep);
    for (size_t i = 0; i < observations.size(); ++i) {
      guesses[i].mean += share * (abilities[i].mean - guesses[i].mean);
      guesses[i].variance += share * (abilities[i].variance - guesses[i].variance);
    }
  }
  for (size_t i = 0; left_out != nullptr && i < sites.size(); ++i) {
    left_out->push_back(LeaveOneOut(abilities[i], sites[i]).Ability());
  }
  return std::move(solver).belief();
}

}  // namespace cogd
