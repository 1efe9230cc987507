#include "model/student/forward.h"

#include <algorithm>

#include "model/likelihood/logistic.h"
#include "model/student/correction.h"
#include "model/student/filter.h"
#include "model/student/predictor.h"

namespace cogd {
namespace {

// The dimensions of θ that the observations touch, ascending.
std::vector<int> TouchedDimensions(std::span<const Observation> observations) {
  std::vector<int> touched;
  for (const Observation& observation : observations) {
    for (const ConceptWeight& part : observation.curve->relevance)
      touched.push_back(part.dimension);
  }
  std::ranges::sort(touched);
  touched.erase(std::ranges::unique(touched).begin(), touched.end());
  return touched;
}

std::vector<double> PredictStill(const Model& model, std::span<const Observation> observations) {
  const std::vector<int> touched = TouchedDimensions(observations);
  const Eigen::Index size = std::ssize(touched);
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(size + kStyleCount);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Identity(mean.size(), mean.size());
  covariance.topLeftCorner(size, size) = model.covariance(touched, touched);

  std::vector<double> scores;
  for (const Observation& observation : observations) {
    ResponseCurve curve = *observation.curve;
    for (ConceptWeight& part : curve.relevance) {
      part.dimension =
          static_cast<int>(std::ranges::lower_bound(touched, part.dimension) - touched.begin());
    }
    curve = WithStyles(std::move(curve), static_cast<int>(size));
    Eigen::VectorXd link = Eigen::VectorXd::Zero(mean.size());
    for (const auto& [place, weight] : curve.relevance) link += weight * covariance.col(place);
    Gaussian ability;
    for (const auto& [place, weight] : curve.relevance) {
      ability = {ability.mean + weight * mean(place), ability.variance + weight * link(place)};
    }
    scores.push_back(curve.ExpectedScore(ability));
    const Innovation news = InnovationOf(curve.Logit(ability), observation.score, curve.guess);
    link *= curve.discrimination;
    mean += news.slope * link;
    covariance.noalias() -= news.information * link * link.transpose();
  }
  return scores;
}

}  // namespace

std::vector<double> PredictForward(const Model& model, std::span<const Observation> observations) {
  if (!model.dynamics) return PredictStill(model, observations);
  std::vector<double> scores;
  scores.reserve(observations.size());
  Filter filter(*model.dynamics, Filter::Styles::kUsed);
  for (const Observation& observation : observations) {
    scores.push_back(CorrectedScore(model.dynamics->corrector, filter.Add(observation)));
  }
  return scores;
}

}  // namespace cogd
