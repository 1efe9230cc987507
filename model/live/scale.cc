#include "model/live/scale.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "model/live/live_course.h"
#include "model/parameters/relabel.h"
#include "model/student/student.h"

namespace cogd {
namespace {

// A concept's reference holds once it rests on this many answers.
constexpr double kHeldAnswers = 1000;
constexpr int kMaxLinkingStudents = 4000;

// By dimension.
Eigen::VectorXd CountAnswers(const Model& model) {
  Eigen::VectorXd answers = Eigen::VectorXd::Zero(GeneralDimension(model.tree) + 1);
  for (const Exercise& exercise : model.exercises) {
    for (const auto& [dimension, weight] : exercise.curve.relevance) {
      answers(dimension) += weight * static_cast<double>(exercise.response_count);
    }
  }
  return answers;
}

// Weighted sums of the same students' logits on one concept, under one model.
struct Moments {
  double weight = 0;
  double sum = 0;
  double squares = 0;
  double flattening = 0;

  void Add(Gaussian logit, double share) {
    const double kappa = Kappa(logit.variance);
    weight += share;
    sum += share * kappa * logit.mean;
    squares += share * std::pow(kappa * logit.mean, 2);
    flattening += share * kappa;
  }
  double Mean() const { return sum / weight; }
  double Variance() const { return squares / weight - Mean() * Mean(); }
};

// Lets the exercises learn from these students' newest answers, as they have on the servers.
void CatchUp(LiveCourse& live, const DataSet& data, std::span<const int> students) {
  std::vector<std::pair<int, Response>> unseen;
  for (const int student : students) {
    if (data.unseen_counts.empty() || data.unseen_counts[student] == 0) continue;
    const std::vector<Response> all = data.ResponsesOf(student);
    const size_t seen = all.size() - data.unseen_counts[student];
    live.Introduce(data.students.ids()[student], std::span(all).first(seen));
    for (const Response& each : std::span(all).subspan(seen)) unseen.emplace_back(student, each);
  }
  std::ranges::stable_sort(
      unseen, {}, [](const auto& each) -> int64_t { return each.second.time.unix_micros; });
  for (const auto& [student, response] : unseen) live.Take(data.students.ids()[student], response);
}

}  // namespace

void KeepScale(const Model& previous, Model& next, const DataSet& data) {
  const ConceptTree& tree = next.tree;
  const auto earlier =
      std::make_shared<const Model>(Relabel(previous, tree, data.AllLabels(), data.catalogue));
  std::vector<int> students;
  const int stride = data.students.size() / kMaxLinkingStudents + 1;
  for (int student = 0; student < data.students.size(); student += stride) {
    students.push_back(student);
  }
  LiveCourse live(earlier, data.attempt_policy);
  CatchUp(live, data, students);
  const std::shared_ptr<const LiveModel> current = live.Current();
  const Model& served = current ? current->model : *earlier;

  const Eigen::VectorXd held =
      earlier->reference.answers.size() > 0 ? earlier->reference.answers : CountAnswers(*earlier);
  next.reference = {next.typical.discrimination, next.typical.difficulty,
                    CountAnswers(next).cwiseMax(held)};
  if (students.empty()) return;

  std::vector<Moments> before(tree.leaf_count());
  std::vector<Moments> after(tree.leaf_count());
  for (const int number : students) {
    std::vector<Response> attempts = data.ResponsesOf(number);
    live.Recall(data.students.ids()[number], attempts);
    const Student old(served, attempts);
    const Student anew(next, attempts = data.ResponsesOf(number));
    const std::vector<Gaussian> old_abilities = old.BeliefAt().MeanAbilities(tree);
    const std::vector<Gaussian> new_abilities = anew.BeliefAt().MeanAbilities(tree);
    std::vector<double> shares(tree.leaf_count(), 1.0 / static_cast<double>(students.size()));
    for (const Observation& each : anew.observations()) {
      ForEachMainLeaf(tree, each.curve->relevance, [&](int leaf) { shares[leaf] = 1; });
    }
    for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
      const int node = tree.NodeOfLeaf(leaf);
      before[leaf].Add(TypicalCurve(served, node).Logit(old_abilities[node]), shares[leaf]);
      after[leaf].Add(TypicalCurve(next, node).Logit(new_abilities[node]), shares[leaf]);
    }
  }
  for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
    const double rests_on = std::min(next.reference.answers(leaf), kHeldAnswers);
    if (held(leaf) == 0) continue;
    const double kept = std::min(held(leaf) / rests_on, 1.0);
    const double stretch =
        std::pow((before[leaf].Variance() + 0.01) / (after[leaf].Variance() + 0.01), kept / 2);
    const double mean = std::lerp(after[leaf].Mean(), before[leaf].Mean(), kept);
    next.reference.discrimination(leaf) *= stretch;
    next.reference.difficulty(leaf) =
        stretch * next.reference.difficulty(leaf) +
        (stretch * after[leaf].Mean() - mean) * after[leaf].weight / after[leaf].flattening;
  }
}

}  // namespace cogd
