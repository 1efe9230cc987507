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
constexpr int kGateFolds = 3;  // Each costs a training.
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
  std::vector<bool> is_held_out(whole.exercises.size());
  int sampled = 0;
  for (int student = 0; student < whole.students.size(); ++student) {
    if (uniform(random) >= sampled_share) continue;
    // Counting from the second student gives even a course of two a student on each side.
    if (sampled++ % kHeldOutOneIn == 1) {
      holdout.histories.push_back({whole.ResponsesOf(student)});
      continue;
    }
    std::vector<Response>& held_out = holdout.held_out.emplace_back();
    // Attempts at one exercise go together, or one would give the other away.
    size_t kept = whole.scores.Row(student).size();
    for (const Entry& first : whole.scores.Row(student)) {
      // A student keeps one exercise, and so a place in the data set.
      const bool is_taken = uniform(random) < held_out_share && kept > 1;
      is_held_out[first.column] = is_taken;
      if (is_taken) --kept;
    }
    for (const NumberedResponse& response : whole.responses[student]) {
      if (is_held_out[response.exercise]) {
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

// A large bank takes long to train on, however few the answers, and is not what is judged.
DataSet WithAnsweredExercisesOnly(DataSet data) {
  std::erase_if(data.catalogue.exercises,
                [&](const auto& each) { return !data.exercises.Find(each.first); });
  data.unanswered_labels.clear();
  return data;
}

std::vector<Holdout> HoldOutInFolds(const DataSet& whole, std::mt19937_64& random) {
  std::vector<int> students(whole.students.size());
  std::iota(students.begin(), students.end(), 0);
  std::ranges::shuffle(students, random);
  std::vector<Holdout> folds(std::min<size_t>(kGateFolds, students.size()), {HoldoutKind::kFolds});
  for (size_t fold = 0; fold < folds.size(); ++fold) {
    Rows rows = whole.responses;
    for (size_t place = fold; place < students.size(); place += folds.size()) {
      std::vector<NumberedResponse>& row = rows[students[place]];
      // An only student gives the later half of the answers.
      row.resize(students.size() == 1 ? row.size() / 2 : 0);
      folds[fold].histories.push_back({whole.ResponsesOf(students[place]), row.size()});
    }
    folds[fold].training = whole.With(std::move(rows));
  }
  return folds;
}

}  // namespace

HoldoutKind ChooseHoldout(const DataSet& whole, bool is_warm) {
  if (whole.CountResponses() < kMinAnswers) return HoldoutKind::kFolds;
  const int64_t unseen =
      std::accumulate(whole.unseen_counts.begin(), whole.unseen_counts.end(), int64_t{0});
  if (unseen >= (is_warm ? kMinUnseenIfWarm : kMinUnseenIfCold)) return HoldoutKind::kUnseen;
  return is_warm ? HoldoutKind::kNone : HoldoutKind::kRandom;
}

int64_t HoldoutTrainingSize(const DataSet& whole, HoldoutKind kind) {
  if (kind == HoldoutKind::kNone) return 0;
  if (kind == HoldoutKind::kFolds) return (kGateFolds - 1) * whole.CountResponses();
  if (kind == HoldoutKind::kUnseen) return whole.CountResponses();
  const int64_t sampled = std::min(whole.CountResponses(), kMaxAnswers);
  return sampled - sampled / kHeldOutOneIn;
}

std::vector<Holdout> MakeHoldouts(const DataSet& whole, HoldoutKind kind, const Model& candidate,
                                  uint64_t seed) {
  if (whole.CountResponses() < 2) return {};
  std::mt19937_64 random(seed);
  if (kind == HoldoutKind::kFolds) return HoldOutInFolds(WithAnsweredExercisesOnly(whole), random);
  std::vector<Holdout> holdouts(1, {kind});
  Holdout& holdout = holdouts.front();
  if (kind == HoldoutKind::kUnseen) {
    HoldOutUnseen(whole, random, holdout);
  } else {
    HoldOutAtRandom(whole, candidate.dynamics.IsStill() ? 1.0 / kHeldOutOneIn : 0, random, holdout);
  }
  return holdouts;
}

}  // namespace cogd
