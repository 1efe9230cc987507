#pragma once

#include <span>

#include "model/parameters/model.h"
#include "model/student/posterior.h"

namespace cogd {

// Treats each style as one more dimension that the exercise is relevant to.
ResponseCurve WithStyles(ResponseCurve curve, int first_dimension);

// Predicts one student's scores, from their joint posterior over abilities and styles.
//
// A diagnosis leaves the styles out. With them, a right answer could be put down to a style so
// firmly that it lowered the proficiency in its own concept.
class Predictor {
 public:
  // `model` must outlive this.
  Predictor(const Model& model, std::span<const Observation> observations);
  // Saves a fit where no observation has a style, so that `unstyled` is the joint posterior.
  Predictor(const Model& model, std::span<const Observation> observations,
            const Posterior& unstyled);

  double ExpectedScore(const ResponseCurve& curve) const;
  // Of θ, followed by the styles.
  Eigen::VectorXd Mean() const { return posterior_.Mean(); }

 private:
  int first_style_dimension_;
  Posterior posterior_;
};

}  // namespace cogd
