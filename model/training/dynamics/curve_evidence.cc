#include "model/training/dynamics/curve_evidence.h"

#include <numbers>

#include "model/items/site.h"
#include "model/student/filter.h"

namespace cogd {
namespace {

// One answer's logit, given the student's earlier answers and, for the traits, the later ones too.
// The traits do not change, and without later answers a course's first exercises would be fitted to
// students of whom nothing is known.
struct Hindsight {
  Gaussian logit;
  Traits traits;
  Traits link;  // The covariance of the traits with the logit.
};

// `shared_before` is the part of the forecast's mean that came from the traits.
Hindsight LookBack(const Filter& filter, const Forecast& forecast, double shared_before,
                   double score) {
  const Innovation news = InnovationOf(forecast.logit, score, forecast.curve->guess);
  const double scale = 1 / (1 - news.information * forecast.shared_variance);
  const Site site{scale * news.information,
                  scale * (news.slope + news.information * shared_before)};
  const Traits link = filter.trait_covariance().lazyProduct(forecast.direction);
  const Gaussian shared{forecast.direction.dot(filter.traits()), forecast.direction.dot(link)};
  const LeaveOneOut others(shared, site);
  return {{forecast.logit.mean - shared_before + others.Ability().mean,
           forecast.logit.variance - forecast.shared_variance + others.Ability().variance},
          filter.traits() + others.mean_step() * link,
          (1 + others.variance_step() * shared.variance) * link};
}

// The change in the logit's mean that would do as much as a unit of each parameter. A larger a or v
// also widens the logit, which pulls the chance towards a half.
CurveVector Gradient(const Forecast& forecast, const Hindsight& hindsight) {
  const ResponseCurve& curve = *forecast.curve;
  const Gaussian logit = hindsight.logit;
  const double kappa = Kappa(logit.variance);
  const double flattening = logit.mean * kappa * kappa * std::numbers::pi / 8;
  CurveVector gradient;
  gradient(0) = -1;
  gradient(2) = forecast.overall.last_error;
  gradient.tail<kStyleCount>() =
      (hindsight.traits - flattening * hindsight.link).tail<kStyleCount>();
  const double from_student = logit.mean + curve.difficulty - forecast.carried -
                              flattening * (logit.variance - curve.difficulty_variance);
  const double from_styles =
      gradient.tail<kStyleCount>().dot(ParametersOf(curve).tail<kStyleCount>());
  gradient(1) = (from_student - from_styles) / curve.discrimination;
  return gradient;
}

}  // namespace

CurveVector ParametersOf(const ResponseCurve& curve) {
  CurveVector parameters;
  parameters << curve.difficulty, curve.discrimination, curve.carry_over,
      Eigen::Matrix<double, kStyleCount, 1>::Map(curve.style.data());
  return parameters;
}

double PracticeEvidence::AddStudent(const Dynamics& dynamics,
                                    std::span<const Observation> answers) {
  Filter filter(dynamics, Filter::Styles::kUsed);
  std::vector<Forecast> forecasts;
  std::vector<double> shared_means;
  forecasts.reserve(answers.size());
  for (const Observation& answer : answers) {
    const Traits before = filter.traits();
    shared_means.push_back(forecasts.emplace_back(filter.Add(answer)).direction.dot(before));
  }
  double loss = 0;
  for (size_t i = 0; i < answers.size(); ++i) {
    const Forecast& forecast = forecasts[i];
    const ResponseCurve& curve = *forecast.curve;
    const double score = answers[i].score;
    loss += LogLoss(score, Sigmoid(forecast.ScoreLogit()));

    const Hindsight hindsight = LookBack(filter, forecast, shared_means[i], score);
    const Innovation news = InnovationOf(hindsight.logit, score, curve.guess);
    const CurveVector gradient = Gradient(forecast, hindsight);
    // The doubt about b itself must not weaken the evidence about b.
    const CurveVector scaled = gradient / (1 - news.information * curve.difficulty_variance);
    CurveEvidence& sum = curves[answers[i].exercise];
    sum.precision.noalias() += (news.information * scaled) * gradient.transpose();
    sum.shift += (news.slope + news.information * gradient.dot(ParametersOf(curve))) * scaled;
    ++sum.answers;

    const Eigen::Array2d by_rate =
        curve.discrimination * Eigen::Array2d(forecast.practice, -dynamics.rates.forgetting *
                                                                     forecast.concept_gap.absence);
    for (const auto& [dimension, weight] : curve.relevance) {
      concepts[dimension].slope += weight * news.slope * by_rate;
      concepts[dimension].information += weight * news.information * by_rate.square();
    }
  }
  return loss;
}

}  // namespace cogd
