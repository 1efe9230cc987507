#include "model/evaluation/folds.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "model/course/practice_or_exam.h"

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

// Builds a fold, a student at a time.
class Splitter {
 public:
  Splitter(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options,
           size_t part_count)
      : whole_(&whole), options_(options), folds_(part_count), random_(options.seed) {
    for (size_t part = 0; part < part_count; ++part) folds_[part] = part % kFoldCount;
    std::ranges::shuffle(folds_, random_);
    random_.seed(random_() + options.fold);
    fold_.labels = KeepShare(labels, whole.tree.leaf_count(), options.label_share, random_);
  }

  bool IsInFold(size_t part) const { return std::cmp_equal(folds_[part], options_.fold); }

  void HoldOut(int student, const Response& answer, AsOf at) {
    fold_.held_out.push_back({whole_->students.ids()[student], answer.exercise, at});
    fold_.held_out_scores.push_back(answer.Fraction());
  }

  void Keep(int student, std::vector<Response> answers) {
    if (options_.shuffles_order) HideOrder(answers, random_);
    for (const Response& answer : answers) builder_.Add(whole_->students.ids()[student], answer);
  }

  Fold Finish() && {
    fold_.training = std::move(builder_).Build(
        whole_->tree, fold_.labels, options_.attempt_policy.value_or(whole_->attempt_policy));
    fold_.training.catalogue = whole_->catalogue;
    return std::move(fold_);
  }

 private:
  const DataSet* whole_;
  FoldOptions options_;
  std::vector<uint8_t> folds_;  // By part.
  std::mt19937_64 random_;
  DataSetBuilder builder_;
  Fold fold_;
};

}  // namespace

Fold MakeFold(const DataSet& whole, const LabelsByExercise& labels, const FoldOptions& options) {
  enum class Assignment : uint8_t { kKept, kHeldOut, kDropped };
  Splitter splitter(whole, labels, options, whole.scores.entries.size());
  // After much repetition, a student's last state says little about a first attempt.
  const bool is_dated = whole.CountResponses() > std::ssize(whole.scores.entries) &&
                        IsPractice(whole) && !options.shuffles_order;
  std::vector<Assignment> assignments(whole.exercises.size());
  size_t part = 0;
  for (int student = 0; student < whole.students.size(); ++student) {
    for (const Entry& first : whole.scores.Row(student)) {
      assignments[first.column] =
          splitter.IsInFold(part++) ? Assignment::kHeldOut : Assignment::kKept;
    }
    std::vector<Response> kept;
    for (const NumberedResponse& numbered : whole.responses[student]) {
      const Response answer = numbered.WithExercise(whole.exercises.ids()[numbered.exercise]);
      Assignment& assignment = assignments[numbered.exercise];
      if (assignment == Assignment::kKept) kept.push_back(answer);
      if (assignment != Assignment::kHeldOut) continue;
      splitter.HoldOut(student, answer, is_dated ? answer.time.IfGiven() : AsOf());
      assignment = Assignment::kDropped;
    }
    splitter.Keep(student, std::move(kept));
  }
  return std::move(splitter).Finish();
}

Fold MakeStudentFold(const DataSet& whole, const LabelsByExercise& labels,
                     const FoldOptions& options, const IdIndex& chosen) {
  Splitter splitter(whole, labels, options, whole.students.size());
  for (int student = 0; student < whole.students.size(); ++student) {
    std::vector<Response> answers = whole.ResponsesOf(student);
    if (chosen.size() > 0 ? chosen.Find(whole.students.ids()[student]).has_value()
                          : splitter.IsInFold(student)) {
      for (const Response& each : answers) splitter.HoldOut(student, each, each.time.IfGiven());
    } else {
      splitter.Keep(student, std::move(answers));
    }
  }
  return std::move(splitter).Finish();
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
