#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"
#include "model/recipe/estimates.h"
#include "model/student/diagnosis.h"

namespace cogd {

// A score to predict, by ids that the data set need not have.
struct Pair {
  std::string student_id;
  std::string exercise_id;
  AsOf at;  // Only the answers before then are used.
};

struct StudentResult {
  std::vector<Proficiency> by_node;  // A model for comparison has NaN for all but `expected`.
  std::vector<bool> is_mastered;     // By node. It is empty for such a model.
};

// The three results of training on files, in one form for every model.
struct FitResults {
  std::vector<double> predictions;                   // By pair.
  std::vector<std::vector<ConceptWeight>> inferred;  // By exercise, likeliest first.
  // It works on demand, because all students together may not fit in memory. Safe to call from many
  // threads.
  std::function<StudentResult(int student)> diagnose;
  std::shared_ptr<const Model> model;  // Null for a model for comparison.
};

Queries ToQueries(const DataSet& data, std::span<const Pair> pairs);

// `data` is what was trained on, and must outlive the results.
FitResults ResultsOf(Estimates estimates, const DataSet& data);

// Works on all cores, and so in no particular order.
void ForEachStudent(int student_count, const std::function<void(int student)>& work);

using TakeDiagnosis = std::function<void(int student, const StudentResult&)>;

// Diagnoses on all cores, and calls `take` on this thread for each student in turn.
void ForEachDiagnosis(const FitResults& results, int student_count, const TakeDiagnosis& take);

}  // namespace cogd
