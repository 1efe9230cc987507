#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "model/parameters/population.h"
#include "model/student/observation.h"
#include "model/student/solver.h"

namespace cogd {

// Solves by elimination along the concept tree, in time proportional to the answers.
//
// The *border* is the shared factors, the general ability and the styles. A *node* is a touched
// leaf's θ, or the sum of the parts down to a chapter above one. Given the border, the nodes form a
// forest, which is eliminated from the leaves up. An exercise on several leaves would close a loop
// in it, so those leaves and their chapters form the *core*, and are solved together with the
// border.
//
// That is exact until the core is full. An answer whose leaves do not fit in it is then shared out
// among them: one that has half of the relevance gets half of an answer.
class TreeSolver final : public Solver {
 public:
  static constexpr int kMaxCoreSize = 160;
  static constexpr int kMaxCoreLeavesOfOneExercise = 16;

  // What the answers say about one part of the population.
  struct PartBelief {
    int part;
    Gaussian value;
    SharedVector link;   // Its covariance with the factors.
    double information;  // At most this much precision came from answers on this dimension.
  };

  // `population` must outlive this.
  explicit TreeSolver(const Population& population);

  // Starts on another student. The observations' curves must outlive the calls of AbilityOn.
  void Reset(std::span<const Observation> observations);

  void Solve(std::span<const Site> sites) override;
  Gaussian AbilityOn(size_t observation) const override;
  Gaussian Ability(const Relevance& relevance) const override;
  std::vector<Gaussian> MeanAbilities(const ConceptTree& tree) const override;
  Eigen::VectorXd Mean() const override;
  Eigen::MatrixXf Covariance() const override;
  // Between two lists of dimensions.
  Eigen::MatrixXf Covariance(std::span<const int> rows, std::span<const int> columns) const;

  // Fills `beliefs` with the general ability's own part and each part that has a node.
  void ListParts(std::vector<PartBelief>& beliefs) const;
  SharedVector shared_mean() const { return mean_.head<kSharedCount>(); }
  SharedMatrix shared_covariance() const {
    return covariance_.topLeftCorner<kSharedCount, kSharedCount>();
  }

 private:
  static constexpr int kGeneral = kSharedCount;  // Its place in the border.
  static constexpr int kUnstyledSize = kGeneral + 1;
  static constexpr int kBorderSize = kUnstyledSize + kStyleCount;
  static constexpr int kNotInCore = -1;
  using Border = Eigen::Matrix<double, kBorderSize, 1>;
  using BorderMatrix = Eigen::Matrix<double, kBorderSize, kBorderSize>;

  // With x for the node and y for the border.
  struct Node {
    int part = 0;
    int parent = 0;  // Its place in `nodes_`.
    int core = kNotInCore;
    double own_variance = 0;
    Border loadings = Border::Zero();
    // The evidence from below is exp(shift x - precision x² / 2 - x cross · y).
    double shift = 0;
    double precision = 0;
    double information = 0;
    Border cross = Border::Zero();
    // Outside the core, x is N(offset + slope · y + kept × the parent, kept × own_variance).
    double offset = 0;
    double kept = 0;
    Border slope = Border::Zero();
    // The posterior, and its covariances with the parent and the border.
    Gaussian value;
    double with_parent = 0;
    Border link = Border::Zero();
  };
  // An observation's weights are terms_[first, border) on nodes and terms_[border, end) on the
  // border.
  struct Layout {
    int first;
    int border;
    int end;
    bool is_in_core;
    const Relevance* relevance;
  };
  // What a sum of dimensions owes to the border.
  struct Sum {
    double offset = 0;
    Border border = Border::Zero();
  };
  // Dimensions, each as weights on the border and the core and on independent remainders.
  struct Expansion;

  int PlaceOf(int part);
  bool TakeIntoCore(std::span<const ConceptWeight> leaves);
  int BorderPlaceOf(int dimension) const { return kGeneral + dimension - general_; }

  // `Size` leaves the styles out of the border if no observation has one.
  template <int Size>
  void SolveWith(std::span<const Site> sites);
  void AddSite(const Layout& layout, Site site, BorderMatrix& precision, Border& shift);
  template <int Size>
  void Eliminate(Node& node, BorderMatrix& precision, Border& shift);
  template <int Size>
  void Descend(Node& node);

  // Adds a weighted dimension to `sum`, and calls `take(part, weight)` for the rest of it: the
  // remainder of each part above it, up to the first that is in the core.
  template <typename Take>
  void Climb(int dimension, double weight, Sum& sum, const Take& take) const;
  double RemainingVariance(int part) const;
  Expansion Expand(std::span<const int> dimensions) const;

  const Population* population_;
  int general_;              // The general dimension.
  std::vector<int> places_;  // By part: its node, or 0 if it has none.
  std::vector<Node> nodes_;  // The first is always zero, and a parent comes before its children.
  std::vector<ConceptWeight> terms_;
  std::vector<Layout> layouts_;
  int core_size_ = 0;
  int border_size_ = kUnstyledSize;
  double general_information_ = 0;
  // The core's precision and then its covariance, after those of the border.
  Eigen::MatrixXd dense_;
  Eigen::VectorXd dense_shift_;
  Eigen::VectorXd dense_mean_;
  Border mean_ = Border::Zero();
  BorderMatrix covariance_ = BorderMatrix::Identity();
};

}  // namespace cogd
