#include "model/format/factor_analysis.h"

#include <algorithm>
#include <vector>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace cogd {

// Principal axis factoring, in turns with a least-squares fit of each part's variance.
Population Factorise(const ConceptTree& tree, const Eigen::MatrixXd& covariance) {
  // With about as many factors as concepts, the factors could otherwise take all of the variance.
  constexpr double kMinOwnShare = 0.01;
  Population population = Population::Prior(tree);
  const int size = population.dimension_count();
  const int rank = std::min(kFactorCount, size);
  std::vector<std::vector<int>> under(population.parts.size());
  for (int row = 0; row < size; ++row) {
    for (int part = row; part != Population::kNoParent; part = population.parts[part].parent)
      under[part].push_back(row);
  }
  Eigen::MatrixXd shared = covariance;  // Σ without the parts.
  for (Population::Part& part : population.parts) part.variance = 0;
  Eigen::MatrixXd image = Eigen::MatrixXd::Zero(size, rank);
  for (int row = 0; row < size; ++row) image(row, row * rank / size) = 1;
  const int iterations = std::clamp(100'000'000 / (size * size), 20, 1000);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Orthogonal iteration finds the leading eigenvectors.
    const Eigen::MatrixXd basis =
        image.householderQr().householderQ() * Eigen::MatrixXd::Identity(size, rank);
    image = shared * basis;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(basis.transpose() * image);
    const Eigen::MatrixXd loadings =
        basis * axes.eigenvectors() * axes.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
    for (int part = static_cast<int>(under.size()) - 1; part >= 0; --part) {
      const std::vector<int>& rows = under[part];
      const double left = (shared(rows, rows).sum() -
                           loadings(rows, Eigen::placeholders::all).colwise().sum().squaredNorm()) /
                          static_cast<double>(rows.size() * rows.size());
      double& variance = population.parts[part].variance;
      const double least =
          part < size ? kMinOwnShare * covariance(part, part) : Population::kNoVariance;
      const double step = std::max(left, least - variance);
      shared(rows, rows).array() -= step;
      variance += step;
      if (part < size) population.loadings[part].head(rank) = loadings.row(part);
    }
  }
  return population;
}

}  // namespace cogd
