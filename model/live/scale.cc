#include "model/live/scale.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/course/practice_or_exam.h"
#include "model/live/live_course.h"
#include "model/parameters/linking.h"
#include "model/parameters/reference.h"
#include "model/parameters/relabel.h"
#include "model/student/student.h"

namespace cogd {
namespace {

// A concept's reference holds once it rests on this many answers. A practice course takes longer to
// show what its exercises are like.
constexpr double kHeldAnswersInExam = 300;
constexpr double kHeldAnswersInPractice = 3000;
constexpr int kMaxLinkingStudents = 4000;
// Each student moves so little in a warm start that a few show where a concept has gone.
constexpr int kStudentsPerLeafIfWarm = 50;
constexpr int kMinLinkingStudents = 500;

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
  // The floor keeps a few students who happen to be alike from stretching the scale.
  double Variance() const { return squares / weight - Mean() * Mean() + 0.01; }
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

// Students at random, and more for each leaf until `per_leaf` of them have answers on it.
std::vector<int> LinkingStudents(const Model& model, const DataSet& data, int per_leaf) {
  std::vector<std::pair<size_t, int>> order;
  const int stride = data.students.size() / kMaxLinkingStudents + 1;
  for (int student = 0; student < data.students.size(); student += stride) {
    order.emplace_back(std::hash<std::string>()(data.students.ids()[student]), student);
  }
  std::ranges::sort(order);
  std::vector<std::vector<int>> leaves_of(data.exercises.size());
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    ForEachMainLeaf(model.tree, model.FindExercise(data.exercises.ids()[exercise]).curve.relevance,
                    [&](int leaf) { leaves_of[exercise].push_back(leaf); });
  }
  std::vector<int> students;
  std::vector<int> counts(model.tree.leaf_count());
  std::vector<int> last_counted(counts.size(), -1);
  for (const auto& [hash, student] : order) {
    bool is_needed = std::ssize(students) < std::max(per_leaf, kMinLinkingStudents);
    for (const Entry& answer : data.scores.Row(student)) {
      for (const int leaf : leaves_of[answer.column]) {
        if (std::exchange(last_counted[leaf], student) == student) continue;
        is_needed |= counts[leaf]++ < per_leaf;
      }
    }
    if (is_needed) students.push_back(student);
  }
  std::ranges::sort(students);
  return students;
}

struct Linking {
  Moments before;
  Moments after;
};

// By leaf. Students count where they have answers; the others matter only if nobody has any.
std::vector<Linking> DiagnoseUnderBoth(const Model& previous, const Model& next,
                                       const DataSet& data, std::span<const int> students) {
  const ConceptTree& tree = next.tree;
  AsOf now;
  for (const int student : students) {
    for (const auto& each : data.responses[student]) now = std::max(now, each.time.IfGiven());
  }
  LiveCourse live(std::make_shared<const Model>(previous), data.attempt_policy);
  CatchUp(live, data, students);
  const std::shared_ptr<const LiveModel> current = live.Current();
  const Model& served = current ? current->model : previous;

  std::vector<Linking> by_leaf(tree.leaf_count());
  for (const int number : students) {
    std::vector<Response> attempts = data.ResponsesOf(number);
    const Student student(next, attempts);
    const std::vector<Gaussian> after = student.BeliefAt(now).MeanAbilities(tree);
    live.Recall(data.students.ids()[number], attempts);
    const std::vector<Gaussian> before =
        Student(served, attempts).BeliefAt(now).MeanAbilities(tree);
    std::vector<double> shares(tree.leaf_count(), 1.0 / static_cast<double>(students.size()));
    for (const Observation& each : student.observations()) {
      ForEachMainLeaf(tree, each.curve->relevance, [&](int leaf) { shares[leaf] = 1; });
    }
    for (int leaf = 0; leaf < tree.leaf_count(); ++leaf) {
      const int node = tree.NodeOfLeaf(leaf);
      by_leaf[leaf].before.Add(TypicalCurve(served, node).Logit(before[node]), shares[leaf]);
      by_leaf[leaf].after.Add(TypicalCurve(next, node).Logit(after[node]), shares[leaf]);
    }
  }
  return by_leaf;
}

}  // namespace

// Two models have no unit or origin in common, so they are linked through the students: on the same
// answers, their logits get the same mean and spread under both.
void KeepScale(const Model& previous, Model& next, const DataSet& data, bool is_warm) {
  const bool is_practice = IsPractice(data);
  const Model earlier = Relabel(previous, next.tree, data.AllLabels(), data.catalogue);
  KeepBankScale(earlier, next);
  const Eigen::VectorXd held = earlier.reference.answers.size() > 0
                                   ? earlier.reference.answers
                                   : OwnReference(earlier, is_practice).answers;
  Reference& reference = next.reference = OwnReference(next, is_practice);
  reference.answers = reference.answers.cwiseMax(held);
  if (data.students.size() == 0) return;

  const std::vector<Linking> by_leaf = DiagnoseUnderBoth(
      earlier, next, data,
      LinkingStudents(next, data, is_warm ? kStudentsPerLeafIfWarm : kMaxLinkingStudents));
  const double enough = is_practice ? kHeldAnswersInPractice : kHeldAnswersInExam;
  for (int leaf = 0; leaf < next.tree.leaf_count(); ++leaf) {
    if (held(leaf) == 0) continue;
    const auto& [before, after] = by_leaf[leaf];
    const double kept = std::min(held(leaf) / std::min(reference.answers(leaf), enough), 1.0);
    const double stretch = std::pow(before.Variance() / after.Variance(), kept / 2);
    const double mean = std::lerp(after.Mean(), before.Mean(), kept);
    reference.discrimination(leaf) *= stretch;
    reference.difficulty(leaf) = stretch * reference.difficulty(leaf) +
                                 (stretch * after.Mean() - mean) * after.weight / after.flattening;
  }
}

}  // namespace cogd
