#include "model/parameters/prior_model.h"

#include <cmath>

#include "model/parameters/relevance.h"

namespace cogd {

Model PriorModel(const ConceptTree& tree) {
  const int general = GeneralDimension(tree);
  Model model{.tree = tree,
              .population = Population::Prior(tree),
              .typical = {Eigen::VectorXd::Ones(general + 1), Eigen::VectorXd::Zero(general + 1)}};
  Population& population = model.population;
  const double known = population.Covariance(0, 0);
  for (int dimension = 0; dimension <= general; ++dimension) {
    population.parts[dimension].variance += kConceptLevelVariance;
    double& common = population.loadings[dimension](0);
    common = std::sqrt(common * common + kCourseLevelVariance);
  }
  model.record.doubt = 1 - known / population.Covariance(0, 0);
  model.unknown_exercise = {.curve = model.typical.Curve({{general, 1.0}}),
                            .inferred = LikeliestConcepts({}, general, {})};
  return model;
}

}  // namespace cogd
