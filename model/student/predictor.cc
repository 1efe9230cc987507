#include "model/student/predictor.h"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace cogd {
namespace {

Posterior JointPosterior(const Model& model, std::span<const Observation> observations,
                         int first_dimension) {
  std::vector<ResponseCurve> curves(observations.size());
  std::vector<Observation> styled(observations.size());
  for (size_t i = 0; i < observations.size(); ++i) {
    curves[i] = WithStyles(*observations[i].curve, first_dimension);
    styled[i] = {&curves[i], observations[i].score};
  }
  return {model.covariance, styled};
}

}  // namespace

ResponseCurve WithStyles(ResponseCurve curve, int first_dimension) {
  for (int style = 0; style < kStyleCount; ++style) {
    if (curve.style[style] == 0) continue;
    curve.relevance.push_back({first_dimension + style, curve.style[style] / curve.discrimination});
  }
  return curve;
}

Predictor::Predictor(const Model& model, std::span<const Observation> observations)
    : first_style_dimension_(GeneralDimension(model.tree) + 1),
      posterior_(JointPosterior(model, observations, first_style_dimension_)) {}

Predictor::Predictor(const Model& model, std::span<const Observation> observations,
                     const Posterior& unstyled)
    : first_style_dimension_(GeneralDimension(model.tree) + 1),
      posterior_(
          std::ranges::all_of(observations,
                              [](const Observation& each) { return each.curve->style == Style{}; })
              ? unstyled
              : JointPosterior(model, observations, first_style_dimension_)) {}

double Predictor::ExpectedScore(const ResponseCurve& curve) const {
  return posterior_.ExpectedScore(WithStyles(curve, first_style_dimension_));
}

}  // namespace cogd
