#pragma once

#include "cogd/v1/exercise.pb.h"
#include "server/rpc/calls/call.h"

namespace cogd {

absl::Status SearchExercises(Call& call, const v1::SearchExercisesRequest& request,
                             v1::SearchExercisesResponse& reply);

}  // namespace cogd
