#include "model/gate/holdout.h"

#include <algorithm>
#include <random>
#include <string>
#include <utility>

namespace cogd {
namespace {

constexpr int64_t kMaxAnswers = 500'000;
constexpr int64_t kMinAnswers = 2200;
constexpr int kHeldOutOneIn = 10;

}  // namespace

int64_t HoldoutTrainingSize(const DataSet& whole) {
  const int64_t sampled = std::min(whole.CountResponses(), kMaxAnswers);
  return sampled < kMinAnswers ? 0 : sampled - sampled / kHeldOutOneIn;
}

Holdout MakeHoldout(const DataSet& whole, const Model& candidate, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  const double sampled_share = kMaxAnswers / static_cast<double>(whole.CountResponses());
  const double held_out_share = candidate.dynamics ? 0 : 1.0 / kHeldOutOneIn;
  Holdout holdout;
  DataSetBuilder builder;
  int sampled = 0;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (uniform(random) >= sampled_share) continue;
    std::vector<Response> row = whole.ResponsesOf(student);
    // Counting from the second student gives even a course of two a student on each side.
    if (sampled++ % kHeldOutOneIn == 1) {
      holdout.new_students.push_back(std::move(row));
      continue;
    }
    std::vector<Response>& held_out = holdout.held_out.emplace_back();
    for (const Response& response : row) {
      // A student keeps one answer, and so a place in the data set.
      if (uniform(random) < held_out_share && held_out.size() + 1 < row.size()) {
        held_out.push_back(response);
      } else {
        builder.Add(whole.students.ids()[student], response);
      }
    }
  }
  LabelsByExercise labels = whole.unanswered_labels;
  for (int exercise = 0; exercise < whole.exercises.size(); ++exercise) {
    labels[whole.exercises.ids()[exercise]] = whole.labels[exercise];
  }
  holdout.training = std::move(builder).Build(whole.tree, labels, whole.attempt_policy);
  holdout.training.catalogue = whole.catalogue;
  return holdout;
}

}  // namespace cogd
