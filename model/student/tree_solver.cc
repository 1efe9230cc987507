#include "model/student/tree_solver.h"

#include <algorithm>
#include <map>

#include "model/course/cancellation.h"
#include "model/student/inverse.h"

namespace cogd {

// The hot functions here are flattened, or GCC would make a call for each small product.
TreeSolver::TreeSolver(const Population& population, Styles styles)
    : belief_(population), styles_(styles), general_(population.dimension_count() - 1), nodes_(1) {}

// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than the tree.
int TreeSolver::PlaceOf(int part) {
  if (part == Population::kNoParent) return 0;
  if (belief_.places[part] != 0) return belief_.places[part];
  const auto [above, variance] = belief_.population->parts[part];
  Node& node = nodes_.emplace_back(part, PlaceOf(above), kNotInCore, variance);
  if (part < general_) node.loadings.head<kFactorCount>() = belief_.population->loadings[part];
  return belief_.places[part] = static_cast<int>(nodes_.size()) - 1;
}

bool TreeSolver::TakeIntoCore(std::span<const ConceptWeight> leaves) {
  if (std::ssize(leaves) > kMaxCoreLeavesOfOneExercise) return false;
  const int before = core_size_;
  for (const ConceptWeight& leaf : leaves) {
    for (int at = leaf.dimension; at != 0 && nodes_[at].core == kNotInCore;
         at = nodes_[at].parent) {
      nodes_[at].core = core_size_++;
    }
  }
  if (core_size_ <= kMaxCoreSize) return true;
  for (const ConceptWeight& leaf : leaves) {
    for (int at = leaf.dimension; nodes_[at].core >= before; at = nodes_[at].parent) {
      nodes_[at].core = kNotInCore;
    }
  }
  core_size_ = before;
  return false;
}

[[gnu::flatten]] void TreeSolver::Reset(std::span<const Observation> observations) {
  for (const Node& node : nodes_) belief_.places[node.part] = 0;
  nodes_.resize(1);
  nodes_.reserve(std::min(belief_.places.size(), 2 * observations.size()) + 1);
  terms_.clear();
  layouts_.clear();
  layouts_.reserve(observations.size());
  core_size_ = 0;
  belief_.border_size = Belief::kUnstyledSize;
  // Repeats of an exercise on many leaves share their terms, which could otherwise fill the memory.
  std::map<const Relevance*, size_t> wide;
  for (const Observation& observation : observations) {
    ThrowIfCancelled();
    const ResponseCurve& curve = *observation.curve;
    const Relevance& relevance = curve.relevance;
    if (std::ssize(relevance) > kMaxCoreLeavesOfOneExercise) {
      if (const auto [known, is_new] = wide.emplace(&relevance, layouts_.size()); !is_new) {
        layouts_.push_back(layouts_[known->second]);
        continue;
      }
    }
    const int first = static_cast<int>(terms_.size());
    for (const auto& [dimension, weight] : relevance) {
      if (dimension < general_) terms_.push_back({PlaceOf(dimension), weight});
    }
    const int border = static_cast<int>(terms_.size());
    const bool is_in_core = border - first > 1 && TakeIntoCore(std::span(terms_).subspan(first));
    for (const auto& [dimension, weight] : relevance) {
      if (dimension == general_) terms_.push_back({kGeneral, weight});
    }
    for (int style = 0; styles_ == Styles::kUsed && style < kStyleCount; ++style) {
      if (curve.style[style] == 0) continue;
      terms_.push_back({Belief::kUnstyledSize + style, curve.style[style] / curve.discrimination});
      belief_.border_size = Belief::kBorderSize;
    }
    layouts_.push_back({first, border, static_cast<int>(terms_.size()), is_in_core, &curve});
  }
  belief_.nodes.assign(nodes_.size(), {});
}

void TreeSolver::AddSite(const Layout& layout, Site site, BorderMatrix& precision, Border& shift) {
  const std::span<const ConceptWeight> leaves(terms_.begin() + layout.first,
                                              terms_.begin() + layout.border);
  const std::span<const ConceptWeight> border(terms_.begin() + layout.border,
                                              terms_.begin() + layout.end);
  double on_leaves = 0;
  for (const ConceptWeight& leaf : leaves) on_leaves += leaf.weight;
  for (const auto& [place, weight] : leaves) {
    Node& node = nodes_[place];
    const double scaled = site.precision * weight;
    node.shift += site.shift * weight;
    node.information += scaled;
    for (const auto& [other, other_weight] : border) node.cross(other) += scaled * other_weight;
    if (!layout.is_in_core) {
      node.precision += scaled * on_leaves;
      continue;
    }
    for (const auto& [other, other_weight] : leaves) {
      belief_.joint_covariance(belief_.border_size + nodes_[other].core,
                               belief_.border_size + node.core) += scaled * other_weight;
    }
  }
  for (const auto& [place, weight] : border) {
    const double scaled = site.precision * weight;
    shift(place) += site.shift * weight;
    if (place == kGeneral) general_information_ += scaled;
    for (const auto& [other, other_weight] : border)
      precision(other, place) += scaled * other_weight;
  }
}

template <int Size>
void TreeSolver::Eliminate(size_t place, BorderMatrix& precision, Border& shift) {
  const Node& node = nodes_[place];
  Node& parent = nodes_[node.parent];
  const double variance = node.own_variance;
  const auto loadings = node.loadings.head<Size>();
  const auto cross = node.cross.head<Size>();
  // The loadings are on the factors alone, and the cross terms on the rest of the border and, from
  // below a chapter, on the factors.
  auto on_factors = precision.topLeftCorner<kFactorCount, Size>();
  const FactorVector factor_loadings = node.loadings.head<kFactorCount>();
  Belief::Node& solved = belief_.nodes[place];
  if (node.core != kNotInCore) {
    // The prior is exp(-(x - the parent - loadings · y)² / (2 variance)).
    Eigen::MatrixXd& joint = belief_.joint_covariance;
    const int row = Size + (solved.core = node.core);
    const Eigen::Matrix<double, Size, 1> scaled = loadings / variance;
    on_factors.noalias() += factor_loadings.lazyProduct(scaled.transpose());
    parent.precision += 1 / variance;
    parent.cross.head<Size>() += scaled;
    joint(row, row) += node.precision + 1 / variance;
    joint.row(row).head<Size>() = cross - scaled;
    joint_shift_(row) = node.shift;
    if (node.parent != 0)
      joint(row, Size + parent.core) = joint(Size + parent.core, row) = -1 / variance;
    return;
  }
  const double kept = solved.kept = 1 / (1 + node.precision * variance);
  solved.variance = kept * variance;
  solved.offset = solved.variance * node.shift;
  const Eigen::Matrix<double, Size, 1> slope = kept * (loadings - variance * cross);
  const Eigen::Matrix<double, Size, 1> passed = kept * (node.precision * loadings + cross);
  solved.slope.head<Size>() = slope;
  parent.precision += kept * node.precision;
  parent.shift += kept * node.shift;
  parent.cross.head<Size>() += passed;
  if (node.part < general_) {
    on_factors.noalias() += factor_loadings.lazyProduct(passed.transpose());
    precision.block<Size - kGeneral, Size>(kGeneral, 0).noalias() +=
        cross.template tail<Size - kGeneral>().lazyProduct(slope.transpose());
  } else {
    precision.topLeftCorner<Size, Size>().noalias() += cross.lazyProduct(slope.transpose());
  }
  shift.head<Size>() += node.shift * slope;
}

template <int Size>
void TreeSolver::Descend(size_t place) {
  Node& node = nodes_[place];
  const Node& parent = nodes_[node.parent];
  auto link = node.link.head<Size>();
  if (node.core != kNotInCore) {
    const auto joint = belief_.joint_covariance.col(Size + node.core);
    node.value = {belief_.joint_mean(Size + node.core), joint(Size + node.core)};
    node.with_parent = node.parent == 0 ? 0 : joint(Size + parent.core);
    link = joint.template head<Size>();
    return;
  }
  const auto& [core, offset, kept, variance, whole_slope] = belief_.nodes[place];
  const auto slope = whole_slope.head<Size>();
  link = belief_.covariance.topLeftCorner<Size, Size>().lazyProduct(slope) +
         kept * parent.link.head<Size>();
  node.with_parent = slope.dot(parent.link.head<Size>()) + kept * parent.value.variance;
  node.value = {offset + slope.dot(belief_.mean.head<Size>()) + kept * parent.value.mean,
                slope.dot(link) + variance + kept * node.with_parent};
}

template <int Size>
[[gnu::flatten]] void TreeSolver::SolveWith(std::span<const Site> sites) {
  Border own_part = Border::Unit(kGeneral);  // The general ability's, as weights on the border.
  own_part.head<kFactorCount>() = -belief_.population->loadings[general_];
  BorderMatrix precision = BorderMatrix::Identity();
  precision(kGeneral, kGeneral) = 0;
  precision.noalias() +=
      (own_part / belief_.population->parts[general_].variance).lazyProduct(own_part.transpose());
  Border shift = Border::Zero();
  belief_.joint_covariance.setZero(Size + core_size_, Size + core_size_);
  joint_shift_.resize(Size + core_size_);
  general_information_ = 0;
  for (Node& node : nodes_) {
    node.shift = node.precision = node.information = 0;
    node.cross.setZero();
  }
  for (size_t i = 0; i < sites.size(); ++i) {
    if (!layouts_[i].is_in_core && layouts_[i].border - layouts_[i].first > 1) ThrowIfCancelled();
    AddSite(layouts_[i], sites[i], precision, shift);
  }
  for (size_t place = nodes_.size() - 1; place > 0; --place) {
    Eliminate<Size>(place, precision, shift);
  }

  belief_.joint_covariance.topLeftCorner<Size, Size>() = precision.topLeftCorner<Size, Size>();
  joint_shift_.head<Size>() = shift.head<Size>();
  Invert(belief_.joint_covariance);
  belief_.joint_mean.noalias() = belief_.joint_covariance * joint_shift_;
  belief_.mean.setZero().template head<Size>() = belief_.joint_mean.head<Size>();
  belief_.covariance.setIdentity().template topLeftCorner<Size, Size>() =
      belief_.joint_covariance.topLeftCorner<Size, Size>();
  for (size_t place = 1; place < nodes_.size(); ++place) Descend<Size>(place);
}

void TreeSolver::Solve(std::span<const Site> sites) {
  if (belief_.border_size == Belief::kUnstyledSize) {
    SolveWith<Belief::kUnstyledSize>(sites);
  } else {
    SolveWith<Belief::kBorderSize>(sites);
  }
}

Gaussian TreeSolver::AbilityOn(size_t observation) const {
  const auto& [first, border, end, is_in_core, curve] = layouts_[observation];
  if (border - first > 1 && !is_in_core) return belief_.Ability(*curve, styles_);
  Gaussian ability;
  for (int term = first; term < border; ++term) {
    const Node& node = nodes_[terms_[term].dimension];
    const double weight = terms_[term].weight;
    double with_rest = 0;
    for (int other = term + 1; other < border; ++other) {
      with_rest +=
          terms_[other].weight *
          belief_.joint_covariance(belief_.border_size + nodes_[terms_[other].dimension].core,
                                   belief_.border_size + node.core);
    }
    for (int other = border; other < end; ++other) {
      with_rest += terms_[other].weight * node.link(terms_[other].dimension);
    }
    ability.mean += weight * node.value.mean;
    ability.variance += weight * (weight * node.value.variance + 2 * with_rest);
  }
  for (int term = border; term < end; ++term) {
    const auto [place, weight] = terms_[term];
    ability.mean += weight * belief_.mean(place);
    for (int other = border; other < end; ++other) {
      ability.variance +=
          weight * terms_[other].weight * belief_.covariance(terms_[other].dimension, place);
    }
  }
  return ability;
}

[[gnu::flatten]] void TreeSolver::ListParts(std::vector<PartBelief>& beliefs) const {
  const FactorMatrix shared = belief_.covariance.topLeftCorner<kFactorCount, kFactorCount>();
  // A part is its node, less the parent's, less loadings · g.
  const auto add = [&](const Node& node, const Node& parent) {
    const FactorVector loadings = node.loadings.head<kFactorCount>();
    const FactorVector link = (node.link - parent.link).head<kFactorCount>();
    const FactorVector own_link = link - shared.lazyProduct(loadings);
    beliefs.push_back(
        {node.part,
         {node.value.mean - parent.value.mean - loadings.dot(belief_.mean.head<kFactorCount>()),
          node.value.variance + parent.value.variance - 2 * node.with_parent -
              loadings.dot(link + own_link)},
         own_link,
         node.information});
  };
  beliefs.clear();
  Node general{.part = general_,
               .information = general_information_,
               .value = {belief_.mean(kGeneral), belief_.covariance(kGeneral, kGeneral)},
               .link = belief_.covariance.col(kGeneral)};
  general.loadings.head<kFactorCount>() = belief_.population->loadings[general_];
  add(general, nodes_[0]);
  for (const Node& node : std::span(nodes_).subspan(1)) add(node, nodes_[node.parent]);
}

}  // namespace cogd
