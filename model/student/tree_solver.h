#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include "model/items/site.h"
#include "model/student/belief.h"
#include "model/student/observation.h"

namespace cogd {

// Multiplies the population's Gaussian by one site for each of a student's observations, by
// elimination along the concept tree, in time proportional to the answers.
//
// Only the touched leaves and their chapters get nodes. Given the border they form a forest, which
// is eliminated from the leaves up. An exercise on several leaves would close a loop in it, so
// those leaves and their chapters go into the core.
//
// That is exact until the core is full. An answer whose leaves do not fit in it is then shared out
// among them: one that has half of the relevance gets half of an answer.
class TreeSolver {
 public:
  static constexpr int kMaxCoreSize = 160;
  static constexpr int kMaxCoreLeavesOfOneExercise = 16;

  // What the answers say about one part of the population.
  struct PartBelief {
    int part;
    Gaussian value;
    FactorVector link;   // Its covariance with the factors.
    double information;  // At most this much precision came from answers on this dimension.
  };

  // `population` must outlive this.
  explicit TreeSolver(const Population& population, Styles styles = Styles::kIgnored);

  // Starts on another student. The observations' curves must outlive the calls of AbilityOn.
  void Reset(std::span<const Observation> observations);
  // Replaces the sites of any earlier call.
  void Solve(std::span<const Site> sites);

  // The distribution of an observation's r · θ.
  Gaussian AbilityOn(size_t observation) const;
  // Fills `beliefs` with the general ability's own part and each part that has a node.
  void ListParts(std::vector<PartBelief>& beliefs) const;

  const Belief& belief() const& { return belief_; }
  Belief belief() && { return std::move(belief_); }

 private:
  using Border = Belief::Border;
  using BorderMatrix = Belief::BorderMatrix;
  static constexpr int kGeneral = Belief::kGeneral;
  static constexpr int kNotInCore = Belief::kNotInCore;

  // What solving needs of each of the belief's nodes. x is the node, and y the border.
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
    const ResponseCurve* curve;
  };

  int PlaceOf(int part);
  bool TakeIntoCore(std::span<const ConceptWeight> leaves);

  // `Size` leaves the styles out of the border if no observation has one.
  template <int Size>
  void SolveWith(std::span<const Site> sites);
  void AddSite(const Layout& layout, Site site, BorderMatrix& precision, Border& shift);
  template <int Size>
  void Eliminate(size_t place, BorderMatrix& precision, Border& shift);
  template <int Size>
  void Descend(size_t place);

  Belief belief_;  // While solving, its joint covariance holds the precision.
  Styles styles_;
  int general_;              // The general dimension.
  std::vector<Node> nodes_;  // The first is always zero, and a parent comes before its children.
  std::vector<ConceptWeight> terms_;
  std::vector<Layout> layouts_;
  int core_size_ = 0;
  double general_information_ = 0;
  Eigen::VectorXd joint_shift_;
};

}  // namespace cogd
