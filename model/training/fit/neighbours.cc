#include "model/training/fit/neighbours.h"

#include <Eigen/Cholesky>

namespace cogd {

NeighbourFit FitNeighbours(std::span<const SparseRows> graphs, const Eigen::VectorXd& values,
                           double max_total_weight) {
  constexpr int kMinParallelRows = 4000;
  // [exercises, graphs]
  Eigen::MatrixXd means = Eigen::MatrixXd::Zero(values.size(), std::ssize(graphs));
  for (int graph = 0; graph < means.cols(); ++graph) {
#pragma omp parallel for if (means.rows() > kMinParallelRows)
    for (int exercise = 0; exercise < means.rows(); ++exercise) {
      double sum = 0;
      double total_link = 0;
      for (const auto& [neighbour, link] : graphs[graph].Row(exercise)) {
        sum += link * values(neighbour);
        total_link += link;
      }
      if (total_link > 0) means(exercise, graph) = sum / total_link;
    }
  }
  const Eigen::MatrixXd ridge = Eigen::MatrixXd::Identity(means.cols(), means.cols());
  const Eigen::VectorXd weights =
      (means.transpose() * means + ridge).llt().solve(means.transpose() * values).cwiseMax(0);
  const double share = weights.sum() > max_total_weight ? max_total_weight / weights.sum() : 1;
  return {means * weights * share, weights.sum()};
}

}  // namespace cogd
