#include "model/student/tree_solver.h"

#include <algorithm>
#include <array>
#include <map>

#include "model/course/cancellation.h"
#include "model/student/inverse.h"

namespace cogd {

TreeSolver::TreeSolver(const Population& population)
    : population_(&population),
      general_(population.dimension_count() - 1),
      places_(population.parts.size()),
      nodes_(1) {}

int TreeSolver::PlaceOf(int part) {
  if (places_[part] != 0) return places_[part];
  std::array<int, ConceptTree::kMaxDepth> missing{};
  int count = 0;
  for (; part != Population::kNoParent && places_[part] == 0;
       part = population_->parts[part].parent) {
    missing[count++] = part;
  }
  int parent = part == Population::kNoParent ? 0 : places_[part];
  while (count > 0) {
    Node& node = nodes_.emplace_back();
    node.part = missing[--count];
    node.parent = parent;
    node.own_variance = population_->parts[node.part].variance;
    if (node.part < general_) node.loadings.head<kSharedCount>() = population_->loadings[node.part];
    parent = places_[node.part] = static_cast<int>(nodes_.size()) - 1;
  }
  return parent;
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

void TreeSolver::Reset(std::span<const Observation> observations) {
  for (const Node& node : nodes_) places_[node.part] = 0;
  nodes_.resize(1);
  nodes_.reserve(std::min(places_.size(), 2 * observations.size()) + 1);
  terms_.clear();
  layouts_.clear();
  layouts_.reserve(observations.size());
  core_size_ = 0;
  border_size_ = kUnstyledSize;
  // Repeats of an exercise on many leaves share their terms, which could otherwise fill the memory.
  std::map<const Relevance*, size_t> wide;
  for (const Observation& observation : observations) {
    ThrowIfCancelled();
    const Relevance& relevance = observation.curve->relevance;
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
      if (dimension >= general_) terms_.push_back({BorderPlaceOf(dimension), weight});
      if (dimension > general_) border_size_ = kBorderSize;
    }
    layouts_.push_back({first, border, static_cast<int>(terms_.size()), is_in_core, &relevance});
  }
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
      dense_(border_size_ + nodes_[other].core, border_size_ + node.core) += scaled * other_weight;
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
void TreeSolver::Eliminate(Node& node, BorderMatrix& precision, Border& shift) {
  Node& parent = nodes_[node.parent];
  const double variance = node.own_variance;
  const auto loadings = node.loadings.head<Size>();
  const auto cross = node.cross.head<Size>();
  auto block = precision.topLeftCorner<Size, Size>();
  if (node.core != kNotInCore) {
    // The prior is exp(-(x - the parent - loadings · y)² / (2 variance)).
    const int place = Size + node.core;
    const Eigen::Matrix<double, Size, 1> scaled = loadings / variance;
    block.noalias() += scaled.lazyProduct(loadings.transpose());
    parent.precision += 1 / variance;
    parent.cross.head<Size>() += scaled;
    dense_(place, place) += node.precision + 1 / variance;
    dense_.row(place).head<Size>() = cross - scaled;
    dense_shift_(place) = node.shift;
    if (node.parent != 0) {
      dense_(place, Size + parent.core) = dense_(Size + parent.core, place) = -1 / variance;
    }
    return;
  }
  node.kept = 1 / (1 + node.precision * variance);
  node.offset = node.kept * variance * node.shift;
  const Eigen::Matrix<double, Size, 1> slope = node.kept * (loadings - variance * cross);
  const Eigen::Matrix<double, Size, 1> passed = node.kept * (node.precision * loadings + cross);
  node.slope.head<Size>() = slope;
  parent.precision += node.kept * node.precision;
  parent.shift += node.kept * node.shift;
  parent.cross.head<Size>() += passed;
  block.noalias() +=
      loadings.lazyProduct(passed.transpose()) + cross.lazyProduct(slope.transpose());
  shift.head<Size>() += node.shift * slope;
}

template <int Size>
void TreeSolver::Descend(Node& node) {
  const Node& parent = nodes_[node.parent];
  auto link = node.link.head<Size>();
  if (node.core != kNotInCore) {
    const int place = Size + node.core;
    node.value = {dense_mean_(place), dense_(place, place)};
    node.with_parent = node.parent == 0 ? 0 : dense_(Size + parent.core, place);
    link = dense_.col(place).head<Size>();
    return;
  }
  const auto slope = node.slope.head<Size>();
  link = covariance_.topLeftCorner<Size, Size>().lazyProduct(slope) +
         node.kept * parent.link.head<Size>();
  node.with_parent = slope.dot(parent.link.head<Size>()) + node.kept * parent.value.variance;
  node.value = {node.offset + slope.dot(mean_.head<Size>()) + node.kept * parent.value.mean,
                slope.dot(link) + node.kept * (node.own_variance + node.with_parent)};
}

template <int Size>
void TreeSolver::SolveWith(std::span<const Site> sites) {
  Border own_part = Border::Unit(kGeneral);  // The general ability's, as weights on the border.
  own_part.head<kSharedCount>() = -population_->loadings[general_];
  BorderMatrix precision = BorderMatrix::Identity();
  precision(kGeneral, kGeneral) = 0;
  precision.noalias() +=
      (own_part / population_->parts[general_].variance).lazyProduct(own_part.transpose());
  Border shift = Border::Zero();
  dense_.setZero(Size + core_size_, Size + core_size_);
  dense_shift_.resize(Size + core_size_);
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
    Eliminate<Size>(nodes_[place], precision, shift);
  }

  dense_.topLeftCorner<Size, Size>() = precision.topLeftCorner<Size, Size>();
  dense_shift_.head<Size>() = shift.head<Size>();
  Invert(dense_);
  dense_mean_.noalias() = dense_ * dense_shift_;
  mean_.setZero().template head<Size>() = dense_mean_.head<Size>();
  covariance_.setIdentity().template topLeftCorner<Size, Size>() =
      dense_.topLeftCorner<Size, Size>();
  for (size_t place = 1; place < nodes_.size(); ++place) Descend<Size>(nodes_[place]);
}

void TreeSolver::Solve(std::span<const Site> sites) {
  if (border_size_ == kUnstyledSize) {
    SolveWith<kUnstyledSize>(sites);
  } else {
    SolveWith<kBorderSize>(sites);
  }
}

Gaussian TreeSolver::AbilityOn(size_t observation) const {
  const auto& [first, border, end, is_in_core, relevance] = layouts_[observation];
  if (border - first > 1 && !is_in_core) return Ability(*relevance);
  Gaussian ability;
  for (int term = first; term < border; ++term) {
    const Node& node = nodes_[terms_[term].dimension];
    const double weight = terms_[term].weight;
    double with_rest = 0;
    for (int other = term + 1; other < border; ++other) {
      with_rest +=
          terms_[other].weight *
          dense_(border_size_ + nodes_[terms_[other].dimension].core, border_size_ + node.core);
    }
    for (int other = border; other < end; ++other) {
      with_rest += terms_[other].weight * node.link(terms_[other].dimension);
    }
    ability.mean += weight * node.value.mean;
    ability.variance += weight * (weight * node.value.variance + 2 * with_rest);
  }
  for (int term = border; term < end; ++term) {
    const auto [place, weight] = terms_[term];
    ability.mean += weight * mean_(place);
    for (int other = border; other < end; ++other) {
      ability.variance +=
          weight * terms_[other].weight * covariance_(terms_[other].dimension, place);
    }
  }
  return ability;
}

void TreeSolver::ListParts(std::vector<PartBelief>& beliefs) const {
  const SharedMatrix shared = shared_covariance();
  // A part is its node, less the parent's, less loadings · g.
  const auto add = [&](const Node& node, const Node& parent) {
    const SharedVector loadings = node.loadings.head<kSharedCount>();
    const SharedVector link = (node.link - parent.link).head<kSharedCount>();
    const SharedVector own_link = link - shared.lazyProduct(loadings);
    beliefs.push_back({node.part,
                       {node.value.mean - parent.value.mean - loadings.dot(shared_mean()),
                        node.value.variance + parent.value.variance - 2 * node.with_parent -
                            loadings.dot(link + own_link)},
                       own_link,
                       node.information});
  };
  beliefs.clear();
  Node general{.part = general_,
               .information = general_information_,
               .value = {mean_(kGeneral), covariance_(kGeneral, kGeneral)},
               .link = covariance_.col(kGeneral)};
  general.loadings.head<kSharedCount>() = population_->loadings[general_];
  add(general, nodes_[0]);
  for (const Node& node : std::span(nodes_).subspan(1)) add(node, nodes_[node.parent]);
}

}  // namespace cogd
