#include "model/items/family.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "model/items/partial_credit.h"

namespace cogd {
namespace {

// An exercise gets the first that suits it.
using Families = std::tuple<PartialCredit>;

template <typename Take>
void ForEachFamily(const Take& take) {
  std::apply([&](auto... each) { (take(each), ...); }, Families());
}

template <typename T, typename Parameter>
BySteps<T> LikelihoodsOf(std::string_view name, const T& odds,
                         std::span<const Parameter> parameters) {
  BySteps<T> likelihoods;
  ForEachFamily([&](auto each) {
    if (each.kName == name) each.Likelihoods(odds, parameters, likelihoods);
  });
  return likelihoods;
}

}  // namespace

Family Family::For(const ScoreCounts& counts) {
  Family found;
  ForEachFamily([&](auto each) {
    if (found) return;
    found.parameters = each.Start(counts);
    if (!found.parameters.empty()) found.name = each.kName;
  });
  return found;
}

Family Family::Named(std::string_view name, std::vector<double> parameters) {
  Family found{.parameters = std::move(parameters)};
  ForEachFamily([&](auto each) {
    if (each.kName == name && found.parameters.size() <= each.kMaxParameters) {
      found.name = each.kName;
    }
  });
  const auto is_valid = [](double parameter) { return parameter > 0 && std::isfinite(parameter); };
  if (!found || found.parameters.empty() || !std::ranges::all_of(found.parameters, is_valid)) {
    throw std::runtime_error("no family of exercises is " + std::string(name) +
                             " with those parameters");
  }
  return found;
}

template <typename T>
[[gnu::flatten]] ScoreTerms<T> Family::Terms(const T& odds, double score) const {
  // The slope of the odds by the logit is the odds.
  const BySteps<Dual<T, 1>> likelihoods = LikelihoodsOf(
      name, Dual<T, 1>(odds, Eigen::Matrix<T, 1, 1>::Constant(odds)), std::span(parameters));
  const Eigen::Index steps = likelihoods.size() - 1;
  const StepPlace place(score, steps);
  T total = 0;
  T mean_slope = 0;
  ScoreTerms<T> terms{0, 0, 0};
  for (Eigen::Index step = 0; step <= steps; ++step) {
    const T& value = likelihoods(step).value();
    const T& rise = likelihoods(step).derivatives()(0);
    const T slope = rise / value;
    total += value;
    mean_slope += rise;
    terms.expected += static_cast<double>(step) * value;
    terms.information += slope * rise;
    if (step == place.below) terms.slope += (1 - place.share_above) * slope;
    if (step == place.below + 1) terms.slope += place.share_above * slope;
  }
  const T scale = 1 / total;
  mean_slope *= scale;
  return {scale * terms.expected / static_cast<double>(steps), terms.slope - mean_slope,
          scale * terms.information - mean_slope * mean_slope};
}

template ScoreTerms<double> Family::Terms(const double&, double) const;
template ScoreTerms<Jet> Family::Terms(const Jet&, double) const;

double Family::LogLikelihood(double odds, double score) const {
  const BySteps<double> likelihoods = LikelihoodsOf(name, odds, std::span(parameters));
  const auto [below, share_above] = StepPlace(score, likelihoods.size() - 1);
  return std::lerp(std::log(likelihoods(below)), std::log(likelihoods(below + 1)), share_above) -
         std::log(likelihoods.sum());
}

BySteps<Jet> Family::Chances(const Jet& odds, std::span<const Jet> trial) const {
  const BySteps<Jet> likelihoods = LikelihoodsOf(name, odds, trial);
  return likelihoods / likelihoods.sum();
}

Gaussian Family::Prior() const {
  Gaussian prior;
  ForEachFamily([&](auto each) {
    if (each.kName == name) prior = each.kPrior;
  });
  return prior;
}

int Family::CountSteps() const {
  return static_cast<int>(LikelihoodsOf(name, 1.0, std::span(parameters)).size()) - 1;
}

}  // namespace cogd
