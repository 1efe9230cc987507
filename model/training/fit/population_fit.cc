#include "model/training/fit/population_fit.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <Eigen/Cholesky>

#include "model/parameters/prior_model.h"

namespace cogd {
namespace {

constexpr int kLeafLevel = 0;
constexpr int kGeneralLevel = 1;
constexpr int kLevelCount = 2 + ConceptTree::kMaxDepth;

FactorMatrix InverseOf(const FactorMatrix& positive_definite) {
  return positive_definite.llt().solve(FactorMatrix::Identity());
}

}  // namespace

[[gnu::flatten]] void PopulationEvidence::AddStudent(const Population& population,
                                                     const TreeSolver& solver,
                                                     std::vector<TreeSolver::PartBelief>& beliefs) {
  const FactorVector mean = solver.belief().mean.head<kFactorCount>();
  const auto covariance = solver.belief().covariance.topLeftCorner<kFactorCount, kFactorCount>();
  const FactorMatrix own_moments = covariance + mean * mean.transpose();
  students += 1;
  moments += own_moments;
  covariances += covariance;
  solver.ListParts(beliefs);
  for (const auto& [part, value, link, information] : beliefs) {
    const double variance = population.parts[part].variance;
    Part& sum = parts[part];
    sum.squares += value.mean * value.mean;
    sum.decided += 1 - value.variance / variance;
    if (information == 0) continue;
    sum.slope += (value.mean * mean + link) / variance;
    // With the own part integrated out. Left in, it would hold the loadings where they are.
    sum.curvature += information / (1 + information * variance) * own_moments;
  }
}

void PopulationEvidence::Add(const PopulationEvidence& other) {
  students += other.students;
  moments += other.moments;
  covariances += other.covariances;
  for (size_t part = 0; part < parts.size(); ++part) {
    parts[part].squares += other.parts[part].squares;
    parts[part].decided += other.parts[part].decided;
    parts[part].slope += other.parts[part].slope;
    parts[part].curvature += other.parts[part].curvature;
  }
}

PopulationFit::PopulationFit(const ConceptTree& tree, const PopulationOptions& options)
    : options_(options),
      prior_(Population::Prior(tree)),
      levels_(prior_.parts.size(), kGeneralLevel),
      links_(prior_.loadings.size()),
      mean_loadings_(prior_.loadings[0]),
      loading_doubts_(prior_.loadings.size()) {
  const std::vector<int> parts = PartsByNode(tree);
  for (int node = 0; node < tree.node_count(); ++node) {
    levels_[parts[node]] = parts[node] < tree.leaf_count()
                               ? kLeafLevel
                               : kGeneralLevel + static_cast<int>(tree.PathTo(node).size());
  }
}

Population PopulationFit::Start() const {
  Population population = prior_;
  std::mt19937 random(population.loadings.size());
  std::normal_distribution<> normal(0, std::sqrt(options_.loading_variance));
  for (FactorVector& loadings : population.loadings) {
    for (double& loading : loadings.tail<kFactorCount - 1>()) loading = normal(random);
  }
  return population;
}

// MacKay's update: the squares, over how many of them the answers decide.
void PopulationFit::StepVariances(const PopulationEvidence& evidence,
                                  Population& population) const {
  constexpr double kMinVariance = 0.005;
  // By level, in units of each part's variance in the prior.
  std::vector<double> squares(kLevelCount, options_.usual_students);
  std::vector<double> decided = squares;
  for (size_t part = 0; part < levels_.size(); ++part) {
    squares[levels_[part]] += evidence.parts[part].squares / prior_.parts[part].variance;
    decided[levels_[part]] += evidence.parts[part].decided;
  }
  for (size_t part = 0; part < levels_.size(); ++part) {
    const double usual =
        prior_.parts[part].variance * squares[levels_[part]] / decided[levels_[part]];
    const PopulationEvidence::Part& own = evidence.parts[part];
    population.parts[part].variance = std::clamp(
        (own.squares + options_.level_students * usual) / (own.decided + options_.level_students),
        kMinVariance, options_.max_part_variance);
  }
}

// A conditional autoregressive prior: linked concepts go together in the same way with all others.
FactorVector PopulationFit::ExpectedDeparture(int dimension, const Population& population) const {
  FactorVector departure = FactorVector::Zero();
  for (const int linked : links_[dimension]) {
    departure += options_.link_share / static_cast<double>(links_[dimension].size()) *
                 (population.loadings[linked] - mean_loadings_);
  }
  // The departure along the mean is only a concept's scale, which its exercises' a can undo.
  const FactorVector along = mean_loadings_.normalized();
  return departure - along.dot(departure) * along;
}

void PopulationFit::StepLoadings(const PopulationEvidence& evidence, Population& population) {
  struct Touched {
    int dimension;
    FactorMatrix covariance;
    FactorVector own_mean;  // What the mean would be if the mean loadings were 0.
  };
  const double pull = 1 / options_.loading_variance;
  std::vector<Touched> touched;
  FactorMatrix precision = FactorMatrix::Identity() / options_.mean_loading_variance;
  FactorVector shift = prior_.loadings[0] / options_.mean_loading_variance;
  for (int dimension = 0; dimension < population.dimension_count(); ++dimension) {
    const PopulationEvidence::Part& own = evidence.parts[dimension];
    if (own.curvature(0, 0) == 0) continue;
    const FactorMatrix covariance = InverseOf(own.curvature + pull * FactorMatrix::Identity());
    const FactorVector mean =
        covariance * (own.slope + own.curvature * population.loadings[dimension]);
    const FactorVector departure = ExpectedDeparture(dimension, population);
    touched.push_back({dimension, covariance, mean + pull * covariance * departure});
    precision += pull * covariance * own.curvature;
    shift += pull * (touched.back().own_mean - departure);
  }
  mean_loadings_ = precision.llt().solve(shift);

  const std::vector<FactorVector> before = population.loadings;
  std::ranges::fill(population.loadings, mean_loadings_);
  std::ranges::fill(loading_doubts_, kFactorCount * options_.loading_variance);

  for (const auto& [dimension, covariance, own_mean] : touched) {
    FactorVector& loadings = population.loadings[dimension];
    loadings = own_mean + pull * covariance * mean_loadings_;
    // The exercises' a correct a concept's scale in the same step, so this takes half of that.
    const FactorVector along = before[dimension].normalized();
    loadings -= along.dot(loadings - before[dimension]) / 2 * along;
    loading_doubts_[dimension] = covariance.trace();
  }
}

void PopulationFit::Step(const PopulationEvidence& evidence, Population& population) {
  StepVariances(evidence, population);
  StepLoadings(evidence, population);
  // Parameter expansion (Liu, Rubin and Wu, 1998): the spread that g turned out to have moves into
  // the loadings at once, where EM would take many steps.
  const FactorMatrix moments =
      (evidence.moments + options_.factor_students * FactorMatrix::Identity()) /
      (evidence.students + options_.factor_students);
  const FactorMatrix root = moments.llt().matrixU();
  for (FactorVector& loadings : population.loadings) loadings = root * loadings;
}

double PopulationFit::Widen(const PopulationEvidence& evidence, Population& population) const {
  const int leaf_count = population.dimension_count() - 1;
  const auto leaves_variance = [&] {
    double sum = 0;
    for (int leaf = 0; leaf < leaf_count; ++leaf) sum += population.Covariance(leaf, leaf);
    return sum;
  };
  const double before = leaves_variance();
  for (int dimension = 0; dimension <= leaf_count; ++dimension) {
    double& variance = population.parts[dimension].variance;
    const double information = evidence.parts[dimension].decided / variance;
    variance += loading_doubts_[dimension] + 1 / (information + 1 / kConceptLevelVariance);
  }
  // The doubt about the course's level is common to all dimensions, and so joins the factors.
  const double common = std::max(mean_loadings_.squaredNorm(), options_.loading_variance);
  const FactorVector direction = mean_loadings_.normalized();
  const double decided = evidence.students - direction.dot(evidence.covariances * direction);
  const double doubt = 1 / (decided / common + 1 / kCourseLevelVariance);
  for (FactorVector& loadings : population.loadings) {
    loadings += (std::sqrt(common + doubt) - std::sqrt(common)) * direction;
  }
  return std::max(1 - before / leaves_variance(), 0.0);
}

}  // namespace cogd
