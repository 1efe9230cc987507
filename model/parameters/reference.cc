#include "model/parameters/reference.h"

namespace cogd {

Reference OwnReference(const Model& model, bool is_practice) {
  const TypicalExercises& typical = model.typical;
  Reference reference{typical.discrimination, typical.difficulty,
                      Eigen::VectorXd::Zero(typical.difficulty.size())};
  for (const Exercise& exercise : model.exercises) {
    for (const auto& [dimension, weight] : exercise.curve.relevance) {
      reference.answers(dimension) += weight * static_cast<double>(exercise.response_count);
    }
  }
  if (!is_practice) return reference;
  const Rates& rates = model.dynamics.rates;
  const Eigen::ArrayXd flattening = typical.discrimination.unaryExpr([&](double a) {
    return Kappa(typical.difficulty_variance +
                 a * a * (rates.form_variance + rates.memory_variance));
  });
  reference.discrimination.array() *= flattening;
  reference.difficulty.array() *= flattening;
  return reference;
}

}  // namespace cogd
