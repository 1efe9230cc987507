#include "model/training/dynamics/factors.h"

#include <algorithm>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace cogd {

std::vector<ConceptDynamics> Factorise(const Eigen::MatrixXd& covariance) {
  constexpr int kIterations = 40;
  // With about as many factors as concepts, the factors could otherwise take all of the variance.
  constexpr double kMinOwnShare = 0.05;
  const Eigen::Index size = covariance.rows();
  const Eigen::Index rank = std::min<Eigen::Index>(kFactorCount, size);
  Eigen::VectorXd own = covariance.diagonal() / 4;
  Eigen::MatrixXd loadings;
  // Orthogonal iteration finds the leading eigenvectors at a cost of concepts squared, not cubed.
  Eigen::MatrixXd image = covariance(Eigen::seqN(0, size), Eigen::seqN(0, rank, size / rank));
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Eigen::MatrixXd basis =
        image.householderQr().householderQ() * Eigen::MatrixXd::Identity(size, rank);
    image = covariance * basis - own.asDiagonal() * basis;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(basis.transpose() * image);
    loadings =
        basis * axes.eigenvectors() * axes.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
    own = (covariance.diagonal() - loadings.rowwise().squaredNorm())
              .cwiseMax(kMinOwnShare * covariance.diagonal());
  }
  std::vector<ConceptDynamics> concepts(size);
  for (int dimension = 0; dimension < size; ++dimension) {
    concepts[dimension].loadings.head(rank) = loadings.row(dimension).reverse();
    concepts[dimension].own_variance = own(dimension);
  }
  return concepts;
}

}  // namespace cogd
