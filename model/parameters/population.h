#pragma once

#include <vector>

#include <Eigen/Core>

#include "model/course/concept_tree.h"
#include "model/items/response_curve.h"

namespace cogd {

// Concepts in different chapters go together through this many factors.
inline constexpr int kFactorCount = 8;
using FactorVector = Eigen::Matrix<double, kFactorCount, 1>;
using FactorMatrix = Eigen::Matrix<double, kFactorCount, kFactorCount>;

// How θ varies among students: N(0, Σ). Each dimension is a sum of independent parts,
//
//   θ = loadings · g + the part of each chapter above it + its own part        g ~ N(0, I)
//
// so Σ takes memory and time in proportion to the number of concepts.
struct Population {
  static constexpr int kNoParent = -1;
  static constexpr double kNoVariance = 1e-9;  // Solving divides by each variance.
  struct Part {
    int parent = kNoParent;  // The part of the chapter directly above.
    double variance = 0;

    bool operator==(const Part&) const = default;
  };

  std::vector<FactorVector> loadings;  // By dimension.
  std::vector<Part> parts;             // The dimensions' own, and then the chapters'.

  // What is believed before any answer. Half of a leaf's variance is common to all leaves, a
  // quarter is shared with its chapters, and a quarter is its own.
  static Population Prior(const ConceptTree& tree);

  int dimension_count() const { return static_cast<int>(loadings.size()); }

  // The variance of a part together with all parts above it.
  double VarianceDownTo(int part) const;
  double Covariance(int row, int column) const;
  // Of r · θ.
  double Variance(const Relevance& relevance) const;
};

// By node of the tree, its place among the parts.
std::vector<int> PartsByNode(const ConceptTree& tree);

}  // namespace cogd
