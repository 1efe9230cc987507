#include "model/gate/holdout.h"

#include <random>
#include <string>
#include <utility>

namespace cogd {
namespace {

constexpr double kMaxAnswers = 500'000;
constexpr int64_t kMinAnswers = 2000;
constexpr double kHeldOutShare = 0.1;

}  // namespace

bool Holdout::IsWorthTraining() const { return std::ssize(training.scores.entries) >= kMinAnswers; }

Holdout MakeHoldout(const DataSet& whole, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  const double sampled_share = kMaxAnswers / static_cast<double>(whole.scores.entries.size());
  Holdout holdout;
  DataSetBuilder builder;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (uniform(random) >= sampled_share) continue;
    std::vector<Response>& held_out = holdout.held_out.emplace_back();
    const std::vector<Response> row = whole.ResponsesOf(student);
    for (const Response& response : row) {
      // A student keeps one answer, and so a place in the data set.
      if (uniform(random) < kHeldOutShare && held_out.size() + 1 < row.size()) {
        held_out.push_back(response);
      } else {
        builder.Add(whole.students.ids()[student], response);
      }
    }
  }
  LabelsByExercise labels;
  for (int exercise = 0; exercise < whole.exercises.size(); ++exercise) {
    labels[whole.exercises.ids()[exercise]] = whole.labels[exercise];
  }
  holdout.training = std::move(builder).Build(whole.tree, labels);
  return holdout;
}

}  // namespace cogd
