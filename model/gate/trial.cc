#include "model/gate/trial.h"

#include <random>
#include <string>
#include <utility>

namespace cogd {
namespace {

constexpr double kMaxAnswers = 500'000;
constexpr int64_t kMinAnswers = 2000;
constexpr double kHeldOutShare = 0.1;

}  // namespace

bool Trial::IsWorthTraining() const { return std::ssize(training.scores.entries) >= kMinAnswers; }

Trial MakeTrial(const DataSet& whole, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  const double sampled_share = kMaxAnswers / static_cast<double>(whole.scores.entries.size());
  Trial trial;
  DataSetBuilder builder;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (uniform(random) >= sampled_share) continue;
    std::vector<Attempt>& held_out = trial.held_out.emplace_back();
    const std::span<const Entry> row = whole.scores.Row(student);
    for (const auto& [exercise, score] : row) {
      const std::string& id = whole.exercises.ids()[exercise];
      // A student keeps one answer, and so a place in the data set.
      if (uniform(random) < kHeldOutShare && held_out.size() + 1 < row.size()) {
        held_out.push_back({id, score});
      } else {
        builder.Add(whole.students.ids()[student], id, score);
      }
    }
  }
  LabelsByExercise labels;
  for (int exercise = 0; exercise < whole.exercises.size(); ++exercise) {
    labels[whole.exercises.ids()[exercise]] = whole.labels[exercise];
  }
  trial.training = std::move(builder).Build(whole.tree, labels);
  return trial;
}

}  // namespace cogd
