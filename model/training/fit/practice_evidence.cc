#include "model/training/fit/practice_evidence.h"

#include "model/items/site.h"
#include "model/student/filter.h"

namespace cogd {
namespace {

// One answer's logit, given the student's earlier answers and, for the traits, the later ones too.
// The traits do not change, and without later answers a course's first exercises would be fitted to
// students of whom nothing is known.
struct Smoothed {
  Gaussian logit;
  Traits<double> traits;
  Traits<double> link;  // The covariance of the traits with the logit.
};

Smoothed Smooth(const Filter& filter, const Forecast& forecast, double score) {
  const ScoreTerms<double> innovation =
      InnovationOf(forecast.curve->scoring(), forecast.logit, score);
  const double scale = 1 / (1 - innovation.information * forecast.shared_variance);
  const Site site{scale * innovation.information,
                  scale * (innovation.slope + innovation.information * forecast.shared_mean)};
  const Traits<double> link = filter.trait_covariance().lazyProduct(forecast.direction);
  const Gaussian shared{forecast.direction.dot(filter.traits()), forecast.direction.dot(link)};
  const LeaveOneOut others(shared, site);
  return {{forecast.logit.mean - forecast.shared_mean + others.Ability().mean,
           forecast.logit.variance - forecast.shared_variance + others.Ability().variance},
          filter.traits() + others.mean_step() * link,
          (1 + others.variance_step() * shared.variance) * link};
}

// What each of the curve's parameters multiplies has a mean, and a covariance with the logit.
CurveVector Gradient(const Forecast& forecast, const Smoothed& smoothed) {
  const ResponseCurve& curve = *forecast.curve;
  const Gaussian logit = smoothed.logit;
  CurveVector means;
  CurveVector links;
  means << -1, 0, forecast.overall.last_error, smoothed.traits.tail<kStyleCount>();
  links << 0, 0, 0, smoothed.link.tail<kStyleCount>();
  // The ability on the exercise is the rest of the logit.
  const CurveVector parameters = ParametersOf(curve);
  means(1) = (logit.mean - means.dot(parameters)) / curve.discrimination;
  links(1) =
      (logit.variance - curve.difficulty_variance - links.dot(parameters)) / curve.discrimination;
  return SlopeByWeight(logit.mean, Kappa(logit.variance), means, links);
}

}  // namespace

double PracticeEvidence::AddStudent(const Model& model, std::span<const Observation> answers) {
  Filter filter(model, Styles::kUsed);
  std::vector<Forecast> forecasts;
  forecasts.reserve(answers.size());
  for (const Observation& answer : answers) forecasts.push_back(filter.Add(answer));
  double loss = 0;
  for (size_t i = 0; i < answers.size(); ++i) {
    const Forecast& forecast = forecasts[i];
    const ResponseCurve& curve = *forecast.curve;
    const double score = answers[i].score;
    loss += LogLoss(score, Sigmoid(forecast.ScoreLogit()));

    const Smoothed smoothed = Smooth(filter, forecast, score);
    const ScoreTerms<double> innovation = InnovationOf(curve.scoring(), smoothed.logit, score);
    const CurveVector gradient = Gradient(forecast, smoothed);
    // The doubt about b itself must not weaken the evidence about b.
    const double scale = 1 / (1 - innovation.information * curve.difficulty_variance);
    curves[answers[i].exercise].Add(
        scale * (innovation.slope + innovation.information * gradient.dot(ParametersOf(curve))),
        scale * innovation.information, gradient);

    const Eigen::Vector2d by_rate(forecast.practice,
                                  -model.dynamics.rates.forgetting * forecast.concept_gap.absence);
    for (const auto& [dimension, weight] : curve.relevance) {
      concepts[dimension].Add(weight * innovation.slope, weight * innovation.information,
                              curve.discrimination * by_rate);
    }
  }
  return loss;
}

}  // namespace cogd
