#include "model/evaluation/folds.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace cogd {
namespace {

LabelsByExercise KeepShare(const LabelsByExercise& labels, int leaf_count, double share,
                           std::mt19937_64& random) {
  std::vector<const LabelsByExercise::value_type*> shuffled;
  for (const auto& exercise : labels) shuffled.push_back(&exercise);
  std::ranges::shuffle(shuffled, random);

  LabelsByExercise kept;
  std::vector<bool> has_label(leaf_count);
  for (const auto* exercise : shuffled) {
    const std::vector<int>& given = exercise->second.given;
    if (std::ranges::all_of(given, [&](int leaf) { return has_label[leaf]; })) continue;
    for (const int leaf : given) has_label[leaf] = true;
    kept.insert(*exercise);
  }
  // Without a second shuffle, the exercises that the first pass skipped would be chosen first.
  std::ranges::shuffle(shuffled, random);
  const int64_t wanted = std::lround(share * static_cast<double>(labels.size()));
  for (const auto* exercise : shuffled) {
    if (std::ssize(kept) < wanted) kept.insert(*exercise);
  }
  return kept;
}

void HideOrder(std::vector<Response>& responses, std::mt19937_64& random) {
  std::ranges::shuffle(responses, random);
  for (Response& response : responses) response.time = {};
}

// Holds out single answers, or all of a student's answers together.
Fold Split(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options,
           bool by_student, const IdIndex& chosen) {
  std::vector<uint8_t> folds(by_student ? whole.students.size() : whole.CountResponses());
  for (size_t place = 0; place < folds.size(); ++place) folds[place] = place % kFoldCount;
  std::mt19937_64 random(options.seed);
  std::ranges::shuffle(folds, random);
  random.seed(random() + options.fold);

  Fold fold{.labels = KeepShare(labels, whole.tree.leaf_count(), options.label_share, random)};
  DataSetBuilder builder;
  size_t place = 0;
  for (int student = 0; student < whole.students.size(); ++student) {
    const std::string& student_id = whole.students.ids()[student];
    const bool is_chosen = chosen.Find(student_id).has_value();
    std::vector<Response> training;
    for (const Response& answer : whole.ResponsesOf(student)) {
      const bool is_in_fold = std::cmp_equal(folds[by_student ? student : place++], options.fold);
      if (chosen.size() > 0 ? is_chosen : is_in_fold) {
        fold.held_out.push_back(
            {student_id, answer.exercise, by_student ? answer.time.IfGiven() : AsOf()});
        fold.held_out_scores.push_back(answer.Fraction());
      } else {
        training.push_back(answer);
      }
    }
    if (options.shuffles_order) HideOrder(training, random);
    for (const Response& response : training) builder.Add(student_id, response);
  }
  fold.training = std::move(builder).Build(whole.tree, fold.labels,
                                           options.attempt_policy.value_or(whole.attempt_policy));
  fold.training.catalogue = whole.catalogue;
  return fold;
}

}  // namespace

Fold MakeFold(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options) {
  return Split(whole, labels, options, false, {});
}

Fold MakeStudentFold(const DataSet& whole, const LabelsByExercise& labels,
                     const FoldOptions& options, const IdIndex& chosen) {
  return Split(whole, labels, options, true, chosen);
}

std::vector<HeldOutStudent> HeldOutStudents(const Fold& fold) {
  std::vector<HeldOutStudent> students;
  for (size_t place = 0; place < fold.held_out.size(); ++place) {
    const auto& [student_id, exercise_id, at] = fold.held_out[place];
    if (students.empty() || students.back().id != student_id) students.push_back({student_id});
    students.back().answers.push_back({exercise_id, fold.held_out_scores[place], 1,
                                       at ? ResponseTime::Given(*at) : ResponseTime{}});
  }
  return students;
}

}  // namespace cogd
