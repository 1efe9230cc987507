#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "cogd/v1/diagnosis.pb.h"
#include "model/course/id_index.h"
#include "model/student/predictor.h"
#include "server/rpc/messages/evidence.h"

namespace cogd {

struct PairsByStudent {
  IdIndex students;
  std::vector<std::vector<Question>> questions;
  std::vector<std::vector<int>> places;  // Each question's index in the request.
  int pair_count = 0;
};

// Checks and groups the request's pairs. The result points into `request`.
absl::StatusOr<PairsByStudent> GroupPairs(const v1::PredictScoresRequest& request);

// `evidence` must have the students of `pairs`, in their order.
absl::Status DescribePredictions(const Evidence& evidence, const PairsByStudent& pairs,
                                 v1::PredictScoresResponse& reply);

}  // namespace cogd
