#include "model/training/dynamics/factors.h"

#include <algorithm>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace cogd {

std::vector<ConceptDynamics> Factorise(const Population& population) {
  constexpr int kIterations = 40;
  // With about as many factors as concepts, the factors could otherwise take all of the variance.
  constexpr double kMinOwnShare = 0.05;
  const int size = population.dimension_count();
  const int rank = std::min(kFactorCount, size);
  Eigen::VectorXd variances(size);
  for (int row = 0; row < size; ++row) variances(row) = population.Covariance(row, row);
  Eigen::VectorXd own = variances / 4;
  Eigen::MatrixXd loadings;
  // Orthogonal iteration finds the leading eigenvectors without forming Σ.
  Eigen::MatrixXd image = Eigen::MatrixXd::Zero(size, rank);
  for (int row = 0; row < size; ++row) image(row, row * rank / size) = 1;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Eigen::MatrixXd basis =
        image.householderQr().householderQ() * Eigen::MatrixXd::Identity(size, rank);
    image = population.Times(basis) - own.asDiagonal() * basis;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(basis.transpose() * image);
    loadings =
        basis * axes.eigenvectors() * axes.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
    own = (variances - loadings.rowwise().squaredNorm()).cwiseMax(kMinOwnShare * variances);
  }
  std::vector<ConceptDynamics> concepts(size);
  for (int dimension = 0; dimension < size; ++dimension) {
    concepts[dimension].loadings.head(rank) = loadings.row(dimension).reverse();
    concepts[dimension].own_variance = own(dimension);
  }
  return concepts;
}

}  // namespace cogd
