#include "model/student/predictions.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace cogd {

std::vector<double> PredictScores(const Model& model, std::span<const Response> attempts,
                                  AttemptPolicy policy, std::span<const Question> questions) {
  std::vector<size_t> places(questions.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](size_t place) {
    return questions[place].at.value_or(std::numeric_limits<int64_t>::max());
  });
  std::vector<double> scores(questions.size());
  std::optional<Student> student;
  size_t known = 0;
  for (const size_t place : places) {
    const auto& [exercise_id, at] = questions[place];
    for (; known < attempts.size() && IsKnownAt(attempts[known].time, at); ++known) {
      if (student) student->Take(attempts[known]);
    }
    if (!student) student.emplace(model, attempts.first(known), StudentOptions{policy});
    scores[place] = student->ExpectedScore(exercise_id, at);
  }
  return scores;
}

std::vector<double> PredictForward(const Model& model, std::span<const Observation> attempts,
                                   AttemptPolicy policy) {
  std::vector<double> scores;
  scores.reserve(attempts.size());
  Student student(model, std::span<const Response>(), {policy});
  for (const Observation& attempt : attempts) {
    scores.push_back(student.ExpectedScore(attempt));
    student.Take(attempt);
  }
  return scores;
}

}  // namespace cogd
