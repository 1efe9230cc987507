#pragma once

#include <span>

#include <Eigen/Core>

#include "model/course/sparse_rows.h"

namespace cogd {

struct NeighbourFit {
  Eigen::VectorXd predictions;
  double total_weight;  // Before its limit.
};

// What the neighbours of each exercise suggest for its value: a sum of their means in each graph,
// with the weights that predict `values` best. So a graph that says nothing about them adds little.
// values: by exercise, around 0.
NeighbourFit FitNeighbours(std::span<const SparseRows> graphs, const Eigen::VectorXd& values,
                           double max_total_weight);

}  // namespace cogd
