#include "model/training/fit/prerequisite_checks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "model/items/gaussian.h"

namespace cogd {
namespace {

using Verdict = PrerequisiteEvidence::Verdict;

constexpr double kMinStudents = 30;
// A contradiction must be this many standard errors beyond its bound, since a course has many
// prerequisites and each false alarm costs its author time.
constexpr double kErrorsForContradiction = 2.33;
constexpr double kWeakCorrelation = 0.1;
constexpr double kClearLead = 0.1;  // Of the concept's mean score over its prerequisite's.

// Over students, of x = (1, the score on the concept, the score on its prerequisite): Σ x xᵀ.
using ScoreMoments = Eigen::Matrix3d;

PrerequisiteEvidence Judge(const ScoreMoments& sums) {
  const double students = sums(0, 0);
  if (students == 0) return {};
  const Eigen::Vector2d means = sums.col(0).tail<2>() / students;
  const Eigen::Matrix2d covariance =
      sums.bottomRightCorner<2, 2>() / students - means * means.transpose();
  constexpr double kMinVariance = 1e-9;
  const bool both_vary = covariance.diagonal().minCoeff() > kMinVariance;
  const double correlation =
      both_vary ? covariance(0, 1) / std::sqrt(covariance.diagonal().prod()) : 0;
  PrerequisiteEvidence evidence{Verdict::kUnknown, std::llround(students), means(0), means(1),
                                correlation};
  if (students < kMinStudents) return evidence;
  const double correlation_error = 1 / std::sqrt(students - 3);
  const double lead_error =
      std::sqrt(std::max(covariance.trace() - 2 * covariance(0, 1), 0.0) / students);
  if (means(0) - means(1) - kErrorsForContradiction * lead_error > kClearLead) {
    evidence.verdict = Verdict::kReversed;
  } else if (both_vary &&
             correlation + kErrorsForContradiction * correlation_error < kWeakCorrelation) {
    evidence.verdict = Verdict::kUnrelated;
  } else if (correlation > kNormal95thPercentile * correlation_error) {
    evidence.verdict = Verdict::kSupported;
  }
  return evidence;
}

// Adds one student's scores to `sums`, which has their count and their sum for each node. Returns
// the nodes that had none before.
std::vector<int> AddScores(const Model& model, std::span<const Entry> scores,
                           Eigen::Array2Xd& sums) {
  // An exercise of doubtful concepts would make any two of them look alike.
  constexpr double kMinProbability = 0.5;
  std::vector<int> answered;
  const auto add = [&](int leaf, double score) {
    for (const int node : model.tree.PathTo(model.tree.NodeOfLeaf(leaf))) {
      if (sums(0, node) == 0) answered.push_back(node);
      sums.col(node) += Eigen::Array2d(1, score);
    }
  };
  for (const auto& [number, score] : scores) {
    const Exercise& exercise = model.exercises[number];
    for (const int leaf : exercise.labels.given) add(leaf, score);
    if (exercise.labels.given.empty() && !exercise.inferred.empty() &&
        exercise.inferred.front().weight >= kMinProbability) {
      add(exercise.inferred.front().dimension, score);
    }
  }
  return answered;
}

}  // namespace

EvidenceByPrerequisite WeighPrerequisites(const Model& model, const DataSet& data) {
  if (data.catalogue.prerequisites.empty()) return {};
  const ConceptTree& tree = data.tree;
  const PrerequisiteGraph graph(tree, data.catalogue.prerequisites);
  std::vector<std::map<int, ScoreMoments>> sums(tree.node_count());  // By node and prerequisite.
  for (int node = 0; node < tree.node_count(); ++node) {
    for (const int needed : graph.GivenFor(node)) sums[node][needed].setZero();
  }
  Eigen::Array2Xd scores = Eigen::Array2Xd::Zero(2, tree.node_count());
  const auto mean_on = [&](int node) { return scores(1, node) / scores(0, node); };
  for (int student = 0; student < data.scores.row_count(); ++student) {
    const std::vector<int> answered = AddScores(model, data.scores.Row(student), scores);
    for (const int node : answered) {
      for (auto& [needed, sum] : sums[node]) {
        if (scores(0, needed) == 0) continue;
        const Eigen::Vector3d own(1, mean_on(node), mean_on(needed));
        sum.noalias() += own * own.transpose();
      }
    }
    for (const int node : answered) scores.col(node).setZero();
  }
  EvidenceByPrerequisite evidence;
  for (int node = 0; node < tree.node_count(); ++node) {
    for (const auto& [needed, sum] : sums[node]) {
      evidence[{tree.concepts()[node].id, tree.concepts()[needed].id}] = Judge(sum);
    }
  }
  return evidence;
}

std::vector<std::vector<int>> SupportedLinks(const ConceptTree& tree,
                                             const EvidenceByPrerequisite& prerequisites) {
  std::vector<std::vector<int>> links(GeneralDimension(tree) + 1);
  for (const auto& [prerequisite, evidence] : prerequisites) {
    const std::optional<int> later = tree.FindLeaf(prerequisite.concept_id);
    const std::optional<int> earlier = tree.FindLeaf(prerequisite.prerequisite_id);
    if (!later || !earlier || evidence.verdict != Verdict::kSupported) continue;
    links[*later].push_back(*earlier);
    links[*earlier].push_back(*later);
  }
  return links;
}

}  // namespace cogd
