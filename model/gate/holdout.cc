#include "model/gate/holdout.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace cogd {
namespace {

constexpr int64_t kMaxAnswers = 500'000;
constexpr int64_t kMinAnswers = 2200;
constexpr int kHeldOutOneIn = 10;
// A cold training is better judged at random than on fewer unseen answers than the second number.
constexpr int64_t kMinUnseenIfWarm = 20;
constexpr int64_t kMinUnseenIfCold = 500;
constexpr int64_t kMaxHistoryAnswers = 100'000;

using Rows = std::vector<std::vector<NumberedResponse>>;

void HoldOutAtRandom(const DataSet& whole, double held_out_share, std::mt19937_64& random,
                     Holdout& holdout) {
  std::uniform_real_distribution<double> uniform;
  const double sampled_share = kMaxAnswers / static_cast<double>(whole.CountResponses());
  Rows rows(whole.students.size());
  int sampled = 0;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (uniform(random) >= sampled_share) continue;
    // Counting from the second student gives even a course of two a student on each side.
    if (sampled++ % kHeldOutOneIn == 1) {
      holdout.histories.push_back({whole.ResponsesOf(student)});
      continue;
    }
    std::vector<Response>& held_out = holdout.held_out.emplace_back();
    for (const NumberedResponse& response : whole.responses[student]) {
      // A student keeps one answer, and so a place in the data set.
      if (uniform(random) < held_out_share &&
          held_out.size() + 1 < whole.responses[student].size()) {
        held_out.push_back(response.WithExercise(whole.exercises.ids()[response.exercise]));
      } else {
        rows[student].push_back(response);
      }
    }
  }
  holdout.training = whole.With(std::move(rows));
}

// Every other student with unseen answers gives theirs, so that the holdout model still learns
// something that the active one has not.
void HoldOutUnseen(const DataSet& whole, std::mt19937_64& random, Holdout& holdout) {
  std::vector<int> students;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (whole.unseen_counts[student] > 0) students.push_back(student);
  }
  std::ranges::shuffle(students, random);
  students.resize((students.size() + 1) / 2);
  Rows rows = whole.responses;
  int64_t answers_left = whole.CountResponses() / kHeldOutOneIn;
  int64_t history_left = kMaxHistoryAnswers;
  for (const int student : students) {
    if (answers_left <= 0 || history_left <= 0) break;
    const int64_t count = std::min<int64_t>(whole.unseen_counts[student], answers_left);
    answers_left -= count;
    history_left -= std::ssize(rows[student]);
    rows[student].resize(rows[student].size() - count);
    holdout.histories.push_back({whole.ResponsesOf(student), rows[student].size()});
  }
  holdout.training = whole.With(std::move(rows));
}

}  // namespace

HoldoutKind ChooseHoldout(const DataSet& whole, bool is_warm) {
  if (whole.CountResponses() < kMinAnswers) return HoldoutKind::kNone;
  const int64_t unseen =
      std::accumulate(whole.unseen_counts.begin(), whole.unseen_counts.end(), int64_t{0});
  if (unseen >= (is_warm ? kMinUnseenIfWarm : kMinUnseenIfCold)) return HoldoutKind::kUnseen;
  return is_warm ? HoldoutKind::kNone : HoldoutKind::kRandom;
}

int64_t HoldoutTrainingSize(const DataSet& whole, HoldoutKind kind) {
  if (kind == HoldoutKind::kNone) return 0;
  if (kind == HoldoutKind::kUnseen) return whole.CountResponses();
  const int64_t sampled = std::min(whole.CountResponses(), kMaxAnswers);
  return sampled - sampled / kHeldOutOneIn;
}

Holdout MakeHoldout(const DataSet& whole, HoldoutKind kind, const Model& candidate, uint64_t seed) {
  std::mt19937_64 random(seed);
  Holdout holdout{kind};
  if (kind == HoldoutKind::kUnseen) {
    HoldOutUnseen(whole, random, holdout);
  } else {
    HoldOutAtRandom(whole, candidate.dynamics ? 0 : 1.0 / kHeldOutOneIn, random, holdout);
  }
  return holdout;
}

}  // namespace cogd
