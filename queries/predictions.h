#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/course/id_index.h"
#include "model/student/stored_student.h"
#include "queries/served_model.h"

namespace cogd {

// The pairs of a student and an exercise whose scores are to be predicted.
struct PairsByStudent {
  IdIndex students;
  std::vector<std::vector<Question>> questions;
  std::vector<std::vector<int>> places;  // Each question's index among all the pairs.
  int pair_count = 0;

  void Add(std::string_view student_id, Question question);
};

// Checks and groups the request's pairs. The result points into `request`.
absl::StatusOr<PairsByStudent> GroupPairs(const v1::PredictScoresRequest& request);

// Sets the scores of one student's pairs, at their places in `scores`.
void PredictPairs(const ServedModel& served, const PairsByStudent& pairs, int student,
                  const std::vector<Response>& attempts, std::span<double> scores);

// Checks the work, and gives the reply its predictions, still empty. `attempt_counts` are by
// student.
absl::Status StartPredictions(const PairsByStudent& pairs, std::span<const int64_t> attempt_counts,
                              v1::PredictScoresResponse& reply);

// Fills in the predictions for one student of `pairs`.
void DescribePredictions(const StoredStudent& stored, const PairsByStudent& pairs, int student,
                         v1::PredictScoresResponse& reply);

}  // namespace cogd
