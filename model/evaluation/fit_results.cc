#include "model/evaluation/fit_results.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace cogd {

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

FitResults ResultsOf(Estimates estimates, const DataSet& data) {
  const auto diagnose = [by_leaf = std::move(estimates.proficiency), &data](int student) {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    std::vector<Proficiency> by_node;
    by_node.reserve(data.tree.node_count());
    for (int node = 0; node < data.tree.node_count(); ++node) {
      by_node.push_back(
          {by_leaf(student, data.tree.LeavesUnder(node)).mean(), kNone, kNone, kNone});
    }
    return StudentResult{std::move(by_node)};
  };
  return {{estimates.predictions.begin(), estimates.predictions.end()},
          std::move(estimates.inferred),
          diagnose};
}

void ForEachStudent(int student_count, const std::function<void(int student)>& work) {
#pragma omp parallel for schedule(dynamic, 16)
  for (int student = 0; student < student_count; ++student) work(student);
}

void ForEachDiagnosis(const FitResults& results, int student_count, const TakeDiagnosis& take) {
  constexpr int kStudentsPerBlock = 256;
  std::vector<StudentResult> ready;
  std::vector<StudentResult> next;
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
