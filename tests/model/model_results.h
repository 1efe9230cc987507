#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "model/evaluation/fit_results.h"
#include "model/student/predictions.h"

namespace cogd {

// What Measure needs of a model, for the tests that are built without queries/.
inline FitResults ResultsOf(Model trained, const DataSet& data, std::span<const Pair> pairs) {
  const auto model = std::make_shared<const Model>(std::move(trained));
  FitResults results{.model = model};
  for (const auto& [student_id, exercise_id, at] : pairs) {
    const std::optional<int> student = data.students.Find(student_id);
    const Question question{exercise_id, at};
    results.predictions.push_back(
        PredictScores(*model, student ? data.ResponsesOf(*student) : std::vector<Response>(),
                      data.attempt_policy, {&question, 1})[0]);
  }
  for (const Exercise& exercise : model->exercises) results.inferred.push_back(exercise.inferred);
  results.diagnose = [model, &data](int student) {
    return StudentResult{Student(*model, Observe(*model, data.responses[student])).Diagnose()};
  };
  return results;
}

}  // namespace cogd
