#include "server/rpc/messages/prediction_messages.h"

#include <cstdint>
#include <set>

#include <absl/strings/str_cat.h>

#include "model/course/cancellation.h"
#include "server/rpc/messages/exercise_basis.h"
#include "server/rpc/messages/response_messages.h"
#include "server/rpc/services/handlers.h"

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

absl::Status CheckPredictionWork(const Evidence& evidence, const PairsByStudent& pairs) {
  int64_t work = 0;
  for (int student = 0; student < pairs.students.size(); ++student) {
    std::set<int64_t> times;
    for (const Question& question : pairs.questions[student]) {
      if (const AsOf at = question.at) times.insert(*at);
    }
    work += std::ssize(times) * std::ssize(evidence.stored.by_student[student]);
  }
  if (work <= kMaxPredictionWork) return absl::OkStatus();
  return BadField("pairs", absl::StrCat("has too many different times: multiplied by their "
                                        "students' responses they come to ",
                                        work, ", and the limit is ", kMaxPredictionWork,
                                        "; send fewer pairs at once"));
}

}  // namespace

absl::StatusOr<PairsByStudent> GroupPairs(const v1::PredictScoresRequest& request) {
  PairsByStudent pairs{.pair_count = request.pairs_size()};
  for (int i = 0; i < request.pairs_size(); ++i) {
    const absl::StatusOr<Question> question = ToQuestion(request.pairs(i));
    ABSL_RETURN_IF_ERROR(At("pairs", i, question.status()));
    const int student = pairs.students.Add(request.pairs(i).student_id());
    pairs.questions.resize(pairs.students.size());
    pairs.questions[student].push_back(*question);
    pairs.places.resize(pairs.students.size());
    pairs.places[student].push_back(i);
  }
  return pairs;
}

absl::Status DescribePredictions(const Evidence& evidence, const PairsByStudent& pairs,
                                 v1::PredictScoresResponse& reply) {
  ABSL_RETURN_IF_ERROR(CheckPredictionWork(evidence, pairs));
  const Model& model = *evidence.model;
  for (int i = 0; i < pairs.pair_count; ++i) reply.add_predictions();
  for (int student = 0; student < pairs.students.size(); ++student) {
    ThrowIfCancelled();
    const std::vector<Response>& attempts = evidence.stored.by_student[student];
    const std::vector<Question>& questions = pairs.questions[student];
    const std::vector<double> scores =
        PredictScores(model, attempts, evidence.settings().attempt_policy, questions);
    for (size_t i = 0; i < questions.size(); ++i) {
      const AsOf at = questions[i].at;
      v1::Prediction& prediction = *reply.mutable_predictions(pairs.places[student][i]);
      prediction.set_student_id(pairs.students.ids()[student]);
      prediction.set_exercise_id(questions[i].exercise_id);
      prediction.set_predicted_score(scores[i]);
      prediction.set_unknown_student(attempts.empty() || !IsKnownAt(attempts.front().time, at));
      prediction.set_exercise_basis(BasisOf(model.FindExercise(questions[i].exercise_id)));
    }
  }
  evidence.SetVersions(reply);
  return absl::OkStatus();
}

}  // namespace cogd
