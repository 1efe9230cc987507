#include "model/training/fit/neighbours.h"

#include <algorithm>

#include <Eigen/Cholesky>

namespace cogd {

namespace {

// [exercises, graphs]
Eigen::MatrixXd MeansOfNeighbours(std::span<const SparseRows> graphs,
                                  const Eigen::VectorXd& values) {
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
  return means;
}

Eigen::VectorXd BestWeights(const Eigen::MatrixXd& means, const Eigen::VectorXd& values) {
  const Eigen::MatrixXd ridge = Eigen::MatrixXd::Identity(means.cols(), means.cols());
  return (means.transpose() * means + ridge).llt().solve(means.transpose() * values).cwiseMax(0);
}

}  // namespace

Eigen::VectorXd PredictFromNeighbours(std::span<const SparseRows> graphs,
                                      const Eigen::VectorXd& values, double max_total_weight) {
  const Eigen::MatrixXd means = MeansOfNeighbours(graphs, values);
  const Eigen::VectorXd weights = BestWeights(means, values);
  return means * weights *
         (weights.sum() > max_total_weight ? max_total_weight / weights.sum() : 1);
}

double WeightOfNeighbours(std::span<const SparseRows> graphs, const Eigen::VectorXd& values) {
  return BestWeights(MeansOfNeighbours(graphs, values), values).sum();
}

}  // namespace cogd
