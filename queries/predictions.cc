#include "queries/predictions.h"

#include <cstdint>
#include <set>

#include <absl/strings/str_cat.h>

#include "messages/fields.h"
#include "messages/response_messages.h"
#include "queries/exercise_basis.h"

namespace cogd {
namespace {

// A limit on times multiplied by responses, because each time may need a diagnosis of its own.
constexpr int64_t kMaxPredictionWork = 5'000'000;

absl::StatusOr<Question> ToQuestion(const v1::StudentExercisePair& pair) {
  ABSL_RETURN_IF_ERROR(CheckId("student_id", pair.student_id()));
  ABSL_RETURN_IF_ERROR(CheckId("exercise_id", pair.exercise_id()));
  ABSL_ASSIGN_OR_RETURN(const AsOf at,
                        ToAsOf("occurred_at", pair.has_occurred_at(), pair.occurred_at()));
  return Question{pair.exercise_id(), at};
}

absl::Status CheckPredictionWork(std::span<const int64_t> attempt_counts,
                                 const PairsByStudent& pairs) {
  int64_t work = 0;
  for (int student = 0; student < pairs.students.size(); ++student) {
    std::set<int64_t> times;
    for (const Question& question : pairs.questions[student]) {
      if (const AsOf at = question.at) times.insert(*at);
    }
    work += std::ssize(times) * attempt_counts[student];
  }
  if (work <= kMaxPredictionWork) return absl::OkStatus();
  return BadField("pairs", absl::StrCat("has too many different times: multiplied by their "
                                        "students' responses they come to ",
                                        work, ", and the limit is ", kMaxPredictionWork,
                                        "; send fewer pairs at once"));
}

}  // namespace

void PairsByStudent::Add(std::string_view student_id, Question question) {
  const int student = students.Add(student_id);
  questions.resize(students.size());
  questions[student].push_back(question);
  places.resize(students.size());
  places[student].push_back(pair_count++);
}

absl::StatusOr<PairsByStudent> GroupPairs(const v1::PredictScoresRequest& request) {
  PairsByStudent pairs;
  for (int i = 0; i < request.pairs_size(); ++i) {
    const absl::StatusOr<Question> question = ToQuestion(request.pairs(i));
    ABSL_RETURN_IF_ERROR(At("pairs", i, question.status()));
    pairs.Add(request.pairs(i).student_id(), *question);
  }
  return pairs;
}

void PredictPairs(const ServedModel& served, const PairsByStudent& pairs, int student,
                  const std::vector<Response>& attempts, std::span<double> scores) {
  const std::vector<double> own =
      PredictScores(*served.model, attempts, served.attempt_policy, pairs.questions[student]);
  for (size_t i = 0; i < own.size(); ++i) scores[pairs.places[student][i]] = own[i];
}

absl::Status StartPredictions(const PairsByStudent& pairs, std::span<const int64_t> attempt_counts,
                              v1::PredictScoresResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckPredictionWork(attempt_counts, pairs));
  for (int i = 0; i < pairs.pair_count; ++i) reply.add_predictions();
  return absl::OkStatus();
}

void DescribePredictions(const StoredStudent& stored, const PairsByStudent& pairs, int student,
                         v1::PredictScoresResponse& reply) {
  const std::vector<Response>& own = stored.attempts();
  const std::vector<double> scores = stored.Predict(pairs.questions[student]);
  for (size_t i = 0; i < scores.size(); ++i) {
    const auto& [exercise_id, at] = pairs.questions[student][i];
    v1::Prediction& prediction = *reply.mutable_predictions(pairs.places[student][i]);
    prediction.set_student_id(pairs.students.ids()[student]);
    prediction.set_exercise_id(exercise_id);
    prediction.set_predicted_score(scores[i]);
    prediction.set_unknown_student(own.empty() || !IsKnownAt(own.front().time, at));
    prediction.set_exercise_basis(BasisOf(stored.model().FindExercise(exercise_id)));
  }
}

}  // namespace cogd
