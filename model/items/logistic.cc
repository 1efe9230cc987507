#include "model/items/logistic.h"

#include <array>

#include "model/items/kernels.h"

namespace cogd {
namespace {

// Quadrature is quick, but its nodes step over the sigmoid's slope once the logit is wide. Between
// these variances the two methods are blended, so that the result has no jump.
constexpr double kMaxNarrowVariance = 3;
constexpr double kMinWideVariance = 4;

// 9-point Gauss-Hermite quadrature. The nodes pair up around the mean, so nine points cost five
// exponentials.
Logistic<double> IntegrateNarrow(Gaussian logit) {
  struct Node {
    double offset;
    double weight;
  };
  constexpr double kCentreWeight = 0.40634920634920635;
  constexpr std::array<Node, 4> kNodes = {{{1.0232556637891326, 0.2440975028949394},
                                           {2.0768479786778302, 0.04991640676521788},
                                           {3.2054290028564703, 0.002789141321231768},
                                           {4.5127458633997831, 2.234584400774658e-05}}};
  constexpr double kMaxExponent = 100;  // Keeps the products below finite.

  Logistic<double> sum{};
  const auto add = [&sum](double odds_against, double weight) {
    const double chance = 1 / (1 + odds_against);
    sum.chance += weight * chance;
    sum.information += weight * chance * chance * odds_against;
  };
  const double centre = std::exp(-std::clamp(logit.mean, -kMaxExponent, kMaxExponent));
  const double deviation = std::sqrt(logit.variance);
  add(centre, kCentreWeight);
  for (const Node& node : kNodes) {
    const double factor = std::exp(node.offset * deviation);
    add(centre * factor, node.weight);
    add(centre / factor, node.weight);
  }
  return sum;
}

// σ(z) is within 3e-5 of Σ w Φ(z / √v) for these weights and variances, which are a least-squares
// fit. The mean of each term over a Gaussian z has a closed form.
Logistic<double> IntegrateWide(Gaussian logit) {
  struct Term {
    double weight;
    double variance;
  };
  constexpr std::array<Term, 4> kTerms = {{{0.164838699, 1.07551033},
                                           {0.502742545, 2.37927402},
                                           {0.297351363, 5.15351671},
                                           {0.035067392, 10.9473849}}};
  constexpr double kPeakDensity = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

  Logistic<double> sum{};
  for (const Term& term : kTerms) {
    const double scale = 1 / std::sqrt(term.variance + logit.variance);
    const double standardised = scale * logit.mean;
    sum.chance += term.weight * NormalCdf(standardised);
    sum.information +=
        term.weight * scale * kPeakDensity * std::exp(-standardised * standardised / 2);
  }
  return sum;
}

}  // namespace

Logistic<Eigen::ArrayXf> LogisticAt(const Eigen::ArrayXf& logits) {
  constexpr float kMaxLogit = 60;  // Keeps the information above 0 in a float.
  Logistic<Eigen::ArrayXf> at{.information = (-logits).max(-kMaxLogit).min(kMaxLogit).exp()};
  at.chance = (1 + at.information).inverse();
  at.information = at.information * at.chance * at.chance;
  return at;
}

Logistic<Eigen::ArrayXf> Moderate(const Eigen::ArrayXf& means, const Eigen::ArrayXf& variances) {
  Logistic<Eigen::ArrayXf> mean{Eigen::ArrayXf(means.size()), Eigen::ArrayXf(means.size())};
  ModerateEach(means.size(), means.data(), variances.data(), mean.chance.data(),
               mean.information.data());
  return mean;
}

Eigen::ArrayXf LogLoss(const Eigen::ArrayXf& scores, const Eigen::ArrayXf& chances) {
  Eigen::ArrayXf losses(scores.size());
  LogLossOfEach(scores.size(), scores.data(), chances.data(), losses.data());
  return losses;
}

Logistic<double> Integrate(Gaussian logit) {
  if (logit.variance <= kMaxNarrowVariance) return IntegrateNarrow(logit);
  const Logistic<double> wide = IntegrateWide(logit);
  if (logit.variance >= kMinWideVariance) return wide;
  const Logistic<double> narrow = IntegrateNarrow(logit);
  const double share =
      (logit.variance - kMaxNarrowVariance) / (kMinWideVariance - kMaxNarrowVariance);
  return {std::lerp(narrow.chance, wide.chance, share),
          std::lerp(narrow.information, wide.information, share)};
}

}  // namespace cogd
