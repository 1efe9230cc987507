#include "model/evaluation/fit_results.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

#include "model/student/predictor.h"

namespace cogd {

std::vector<double> PredictPairs(const Model& model, const DataSet& data, AttemptPolicy policy,
                                 std::span<const Pair> pairs) {
  const int unknown = data.students.size();
  std::vector<std::vector<size_t>> places_by_student(unknown + 1);
  for (size_t place = 0; place < pairs.size(); ++place) {
    places_by_student[data.students.Find(pairs[place].student_id).value_or(unknown)].push_back(
        place);
  }
  std::vector<double> scores(pairs.size());
#pragma omp parallel for schedule(dynamic, 16)
  for (int student = 0; student <= unknown; ++student) {
    if (places_by_student[student].empty()) continue;
    const std::vector<size_t>& places = places_by_student[student];
    std::vector<Question> questions;
    questions.reserve(places.size());
    for (const size_t place : places)
      questions.push_back({pairs[place].exercise_id, pairs[place].at});
    const std::vector<double> predicted = PredictScores(
        model, student == unknown ? std::vector<Response>() : data.ResponsesOf(student), policy,
        questions);
    for (size_t i = 0; i < places.size(); ++i) scores[places[i]] = predicted[i];
  }
  return scores;
}

Queries ToQueries(const DataSet& data, std::span<const Pair> pairs) {
  Queries queries;
  queries.pairs.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    queries.pairs.push_back(
        {data.students.Find(pair.student_id).value_or(data.students.size()),
         data.exercises.Find(pair.exercise_id).value_or(data.exercises.size())});
  }
  return queries;
}

FitResults ResultsOf(Model model, const DataSet& data, std::span<const Pair> pairs) {
  FitResults results{.predictions = PredictPairs(model, data, AttemptPolicy::kAll, pairs)};
  for (int exercise = 0; exercise < data.exercises.size(); ++exercise) {
    results.inferred.push_back(model.exercises[exercise].inferred);
  }
  results.model = std::make_shared<const Model>(std::move(model));
  results.diagnose = [kept = results.model, &data](int student) {
    return Diagnose(*kept, Observe(*kept, data.responses[student]), kDefaultMasteryThreshold);
  };
  return results;
}

FitResults ResultsOf(Estimates estimates, const DataSet& data) {
  const auto diagnose = [by_leaf = std::move(estimates.proficiency), &data](int student) {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    std::vector<Proficiency> by_node;
    by_node.reserve(data.tree.node_count());
    for (int node = 0; node < data.tree.node_count(); ++node) {
      by_node.push_back(
          {by_leaf(student, data.tree.LeavesUnder(node)).mean(), kNone, kNone, kNone});
    }
    return by_node;
  };
  return {{estimates.predictions.begin(), estimates.predictions.end()},
          std::move(estimates.inferred),
          diagnose};
}

void ForEachDiagnosis(const FitResults& results, int student_count, const TakeDiagnosis& take) {
  constexpr int kStudentsPerBlock = 256;
  std::vector<std::vector<Proficiency>> ready;
  std::vector<std::vector<Proficiency>> next;
  for (int first = 0; first < student_count + kStudentsPerBlock; first += kStudentsPerBlock) {
    next.resize(std::clamp(student_count - first, 0, kStudentsPerBlock));
    // One block is handed over while the other threads start on the next.
#pragma omp parallel
    {
#pragma omp master
      for (int place = 0; place < std::ssize(ready); ++place) {
        take(first - kStudentsPerBlock + place, ready[place]);
      }
#pragma omp for schedule(dynamic, 4)
      for (int place = 0; place < std::ssize(next); ++place) {
        next[place] = results.diagnose(first + place);
      }
    }
    ready.swap(next);
  }
}

}  // namespace cogd
