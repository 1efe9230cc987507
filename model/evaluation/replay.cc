#include "model/evaluation/replay.h"

#include <algorithm>
#include <random>
#include <utility>

#include "model/selection/selection.h"
#include "model/student/student.h"

namespace cogd {
namespace {

constexpr size_t kMaxStudents = 2000;

// Each has their first attempts in random order, with the reserved ones last.
std::vector<HeldOutStudent> StudentsFor(const Fold& fold, int longest, uint64_t seed) {
  std::vector<HeldOutStudent> students = HeldOutStudents(fold);
  for (HeldOutStudent& student : students) {
    // A test is one sitting, and asks for no exercise twice.
    KeepCounted(student.answers, AttemptPolicy::kFirst);
    for (Response& answer : student.answers) answer.time = {};
  }
  std::erase_if(students, [&](const HeldOutStudent& student) {
    return AskableCount(std::ssize(student.answers)) < longest;
  });
  std::mt19937_64 random(seed);
  std::ranges::shuffle(students, random);
  students.resize(std::min(students.size(), kMaxStudents));
  for (HeldOutStudent& student : students) std::ranges::shuffle(student.answers, random);
  return students;
}

// Moves the test to the front of `askable`.
void Administer(const Model& model, const CurveTable& curves, Strategy strategy, int length,
                std::span<Response> askable) {
  if (strategy == Strategy::kRandom) return;
  const std::vector<Response> pool(askable.begin(), askable.end());
  SelectionRequest request{.count = strategy == Strategy::kFixed ? length : 1};
  ExerciseIds& ids = request.constraints.pool.emplace();
  for (const Response& answer : pool) ids.emplace_back(answer.exercise);
  while (std::ssize(request.test) < length) {
    const Student student(model, request.test, {AttemptPolicy::kFirst});
    for (const Pick& pick : SelectNext(student, curves, request).picks) {
      Response& next = askable[request.test.size()];
      std::swap(next, *std::ranges::find(askable, pick.exercise_id, &Response::exercise));
      request.test.push_back(next);
    }
  }
}

struct Outcomes {
  std::vector<Outcome> unasked;
  std::vector<Outcome> reserved;
  std::vector<Outcome> proficiency;
};

Outcomes ScoreTest(const Model& model, const HeldOutStudent& student, int length,
                   const TrueProficiency& truth) {
  const std::vector<Response>& answers = student.answers;
  const Student tested(model, std::span(answers).first(length));
  Outcomes outcomes;
  for (int64_t place = length; place < std::ssize(answers); ++place) {
    const Response& answer = answers[place];
    outcomes.unasked.push_back({tested.ExpectedScore(answer.exercise), answer.Fraction()});
    if (place >= AskableCount(std::ssize(answers))) {
      outcomes.reserved.push_back(outcomes.unasked.back());
    }
  }
  if (const auto known = truth.find(student.id); known != truth.end()) {
    const std::vector<Proficiency> found = tested.Diagnose();
    for (const auto& [leaf, proficiency, at] : known->second) {
      outcomes.proficiency.push_back({found[model.tree.NodeOfLeaf(leaf)].expected, proficiency});
    }
  }
  return outcomes;
}

std::vector<Outcome> Pooled(const std::vector<Outcomes>& by_student,
                            std::vector<Outcome> Outcomes::* part) {
  std::vector<Outcome> all;
  for (const Outcomes& each : by_student) {
    all.insert(all.end(), (each.*part).begin(), (each.*part).end());
  }
  return all;
}

}  // namespace

std::vector<ReplayFigures> Replay(const Model& model, const Fold& fold, Strategy strategy,
                                  std::span<const int> lengths, const TrueProficiency& truth,
                                  uint64_t seed) {
  std::vector<HeldOutStudent> students = StudentsFor(fold, lengths.back(), seed);
  const CurveTable curves(model);
  const int count = static_cast<int>(students.size());
#pragma omp parallel for schedule(dynamic)
  for (int student = 0; student < count; ++student) {
    const std::span<Response> answers = students[student].answers;
    Administer(model, curves, strategy, lengths.back(),
               answers.first(AskableCount(std::ssize(answers))));
  }

  std::vector<ReplayFigures> figures;
  for (const int length : lengths) {
    std::vector<Outcomes> outcomes(count);
#pragma omp parallel for schedule(dynamic)
    for (int student = 0; student < count; ++student) {
      outcomes[student] = ScoreTest(model, students[student], length, truth);
    }
    std::vector<Outcome> unasked = Pooled(outcomes, &Outcomes::unasked);
    std::vector<Outcome> reserved = Pooled(outcomes, &Outcomes::reserved);
    figures.push_back({Auc(unasked), Rmse(unasked), Auc(reserved), Rmse(reserved),
                       Rmse(Pooled(outcomes, &Outcomes::proficiency)), count});
  }
  return figures;
}

}  // namespace cogd
