#include "model/gate/notices.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <utility>

#include "model/course/practice_or_exam.h"
#include "model/parameters/reference.h"
#include "model/student/student.h"

namespace cogd {
namespace {

constexpr int kMinNoticeAnswers = 30;

// By leaf: how much harder than the reference its exercises in use are, in logits, for a student
// who scores a half on the reference. It is 0 where too few of them are well known.
Eigen::ArrayXd GapsToReference(const Model& model, const Reference& reference) {
  constexpr int kMinExercises = 3;
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(model.tree.leaf_count());
  Eigen::ArrayXd counts = sums;
  for (const Exercise& exercise : model.exercises) {
    if (exercise.is_retired || exercise.response_count < kMinNoticeAnswers) continue;
    ForEachMainLeaf(model.tree, exercise.curve.relevance, [&](int leaf) {
      const double ability = reference.difficulty(leaf) / reference.discrimination(leaf);
      sums(leaf) -= exercise.curve.Logit(Gaussian{ability, 0}).mean;
      ++counts(leaf);
    });
  }
  return (counts >= kMinExercises).select(sums / counts, 0);
}

std::optional<std::string> ScaleNotice(const Model& model, const DataSet& data) {
  constexpr double kFarGap = 0.5;  // A score of 0.5 becomes 0.38 or 0.62.
  if (model.reference.answers.size() == 0) return std::nullopt;
  // A gap that a new scale would have too is no reason for one.
  const Eigen::ArrayXd rescaled = GapsToReference(model, OwnReference(model, IsPractice(data)));
  const Eigen::ArrayXd present = GapsToReference(model, model.reference);
  const Eigen::ArrayXd gaps = (present.abs() - rescaled.abs() > kFarGap / 2).select(present, 0);
  int furthest = 0;
  if (gaps.abs().maxCoeff(&furthest) < kFarGap) return std::nullopt;
  return std::format(
      "the exercises in use are far from the scale at {} of {} concepts; at \"{}\", a proficiency "
      "of 0.50 goes with a score of about {:.2f} on them; an admin can set a new scale with `cogd "
      "train --new-scale`",
      (gaps.abs() >= kFarGap).count(), gaps.size(), model.tree.LeafId(furthest),
      Sigmoid(-gaps(furthest)));
}

std::optional<std::string> SameScoreNotice(const DataSet& data) {
  constexpr double kMinShareOfOthers = 0.01;
  double sum = 0;
  for (const NumberedResponse& each : std::views::join(data.responses)) sum += each.Fraction();
  const auto count = static_cast<double>(data.CountResponses());
  if (count < kMinNoticeAnswers || std::min(sum, count - sum) >= kMinShareOfOthers * count) {
    return std::nullopt;
  }
  const bool are_right = 2 * sum > count;
  return std::format(
      "more than 99% of the answers are {}, so proficiency and mastery say little about any "
      "student; check that {} answers are recorded too",
      are_right ? "right" : "wrong", are_right ? "wrong" : "right");
}

std::optional<std::string> OneScoreNotice(const Model& model, const DataSet& data) {
  constexpr int kMaxStudents = 200;
  constexpr int kMaxLeaves = 40;
  constexpr double kAlike = 0.97;
  const int students = std::min(data.students.size(), kMaxStudents);
  const int leaves = std::min(model.tree.leaf_count(), kMaxLeaves);
  if (students < kMinNoticeAnswers || leaves < 2) return std::nullopt;
  Eigen::MatrixXd values(students, leaves);
  for (int row = 0; row < students; ++row) {
    const auto student = static_cast<int>(int64_t{row} * data.students.size() / students);
    const std::vector<Proficiency> diagnosis = Student(model, data.ResponsesOf(student)).Diagnose();
    for (int column = 0; column < leaves; ++column) {
      const int leaf = column * model.tree.leaf_count() / leaves;
      values(row, column) = diagnosis[model.tree.NodeOfLeaf(leaf)].expected;
    }
  }
  values.rowwise() -= values.colwise().mean().eval();
  std::vector<double> correlations;
  for (int column = 0; column < leaves; ++column) {
    values.col(column).normalize();
    for (int other = 0; other < column; ++other) {
      correlations.push_back(values.col(column).dot(values.col(other)));
    }
  }
  const auto median = correlations.begin() + std::ssize(correlations) / 2;
  std::ranges::nth_element(correlations, median);
  if (*median < kAlike) return std::nullopt;
  return std::format(
      "{}: proficiencies in two concepts typically "
      "correlate at {:.2f}, so they add nothing to the overall score of `cogd scores`",
      kAlikeNotice, *median);
}

std::optional<std::string> EncoderNotice(const Model& model, const DataSet& data) {
  constexpr int kMinExercises = 20;
  if (model.record.cold_start.encoder != 0 || model.tree.leaf_count() < 2) return std::nullopt;
  int unlabelled = 0;
  for (const auto& [id, record] : data.catalogue.exercises) {
    if (!record.embedding.empty()) return std::nullopt;
    if (!record.text.empty() && model.FindExercise(id).labels.given.empty()) ++unlabelled;
  }
  if (unlabelled < kMinExercises) return std::nullopt;
  return std::format(
      "{} exercises have a text and no label, and a sentence encoder would infer more of their "
      "labels rightly; get one with `cogd encoder download --out DIR`, and give --encoder DIR to "
      "`cogd serve`, `worker` or `fit`",
      unlabelled);
}

}  // namespace

std::vector<std::string> NoticesOn(const Model& model, const DataSet& data) {
  if (std::optional<std::string> notice = SameScoreNotice(data)) return {*std::move(notice)};
  std::vector<std::string> notices;
  for (const auto& notice :
       {ScaleNotice(model, data), OneScoreNotice(model, data), EncoderNotice(model, data)}) {
    if (notice) notices.push_back(*notice);
  }
  return notices;
}

}  // namespace cogd
