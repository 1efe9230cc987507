#include "model/training/calibration/neighbours.h"

#include <algorithm>

#include <Eigen/Cholesky>

namespace cogd {

Eigen::VectorXd PredictFromNeighbours(std::span<const SparseRows> graphs,
                                      const Eigen::VectorXd& values, double max_total_weight) {
  constexpr int kMinParallelRows = 4000;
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
  return means * weights / std::max(1.0, weights.sum() / max_total_weight);
}

}  // namespace cogd
