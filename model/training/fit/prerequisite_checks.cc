#include "model/training/fit/prerequisite_checks.h"

#include <algorithm>
#include <cmath>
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

// One student's mean score on each node that they have answered.
class NodeScores {
 public:
  explicit NodeScores(const Model& model) : model_(&model), sums_(model.tree.node_count()) {}

  void Reset(std::span<const Entry> scores) {
    // An exercise of doubtful concepts would make any two of them look alike.
    constexpr double kMinProbability = 0.5;
    for (const int node : answered_) sums_[node] = {};
    answered_.clear();
    for (const auto& [number, score] : scores) {
      const Exercise& exercise = model_->exercises[number];
      for (const int leaf : exercise.labels.given) Add(leaf, score);
      if (exercise.labels.given.empty() && !exercise.inferred.empty() &&
          exercise.inferred.front().weight >= kMinProbability) {
        Add(exercise.inferred.front().dimension, score);
      }
    }
  }

  const std::vector<int>& answered() const { return answered_; }
  bool Has(int node) const { return sums_[node].count > 0; }
  double operator[](int node) const { return sums_[node].score / sums_[node].count; }

 private:
  struct Sum {
    double score = 0;
    int count = 0;
  };

  void Add(int leaf, double score) {
    for (const int node : model_->tree.PathTo(model_->tree.NodeOfLeaf(leaf))) {
      if (sums_[node].count++ == 0) answered_.push_back(node);
      sums_[node].score += score;
    }
  }

  const Model* model_;
  std::vector<Sum> sums_;
  std::vector<int> answered_;
};

}  // namespace

EvidenceByPrerequisite WeighPrerequisites(const Model& model, const DataSet& data) {
  if (data.catalogue.prerequisites.empty()) return {};
  const ConceptTree& tree = data.tree;
  const PrerequisiteGraph graph(tree, data.catalogue.prerequisites);
  std::vector<std::vector<ScoreMoments>> sums(tree.node_count());
  for (int node = 0; node < tree.node_count(); ++node) {
    sums[node].assign(graph.GivenFor(node).size(), ScoreMoments::Zero());
  }
  NodeScores scores(model);
  for (int student = 0; student < data.scores.row_count(); ++student) {
    scores.Reset(data.scores.Row(student));
    for (const int node : scores.answered()) {
      for (size_t i = 0; i < sums[node].size(); ++i) {
        const int needed = graph.GivenFor(node)[i];
        if (!scores.Has(needed)) continue;
        const Eigen::Vector3d own(1, scores[node], scores[needed]);
        sums[node][i].noalias() += own * own.transpose();
      }
    }
  }
  EvidenceByPrerequisite evidence;
  for (int node = 0; node < tree.node_count(); ++node) {
    for (size_t i = 0; i < sums[node].size(); ++i) {
      evidence[{tree.concepts()[node].id, tree.concepts()[graph.GivenFor(node)[i]].id}] =
          Judge(sums[node][i]);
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
