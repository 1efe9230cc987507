#pragma once

#include <span>

#include <Eigen/Core>

#include "model/course/sparse_rows.h"

namespace cogd {

// What the neighbours of each exercise suggest for its value: a sum of their means in each graph,
// with the weights that predict `values` best. So a graph that says nothing about them adds little.
// values: by exercise, around 0.
Eigen::VectorXd PredictFromNeighbours(std::span<const SparseRows> graphs,
                                      const Eigen::VectorXd& values, double max_total_weight);

// The sum of those weights, without a limit.
double WeightOfNeighbours(std::span<const SparseRows> graphs, const Eigen::VectorXd& values);

}  // namespace cogd
