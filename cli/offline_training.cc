#include "cli/offline_training.h"

#include <string>

#include <absl/status/status_macros.h>

#include "model/model_bytes.h"
#include "model/recipe.h"
#include "model/relabel.h"
#include "model/trainer_bytes.h"
#include "server/errors.h"

namespace cogd {

absl::StatusOr<Findings> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                      std::span<const Pair> pairs, const TrainerOptions& options,
                                      absl::FunctionRef<void(const storage::JobProgress&)> show) {
  const bool gives_model = options.model == kDefaultModel;
  ABSL_ASSIGN_OR_RETURN(
      const std::string bytes,
      RunTrainer(data, gives_model ? std::vector<Query>() : ToQueries(data, pairs), options,
                 [&](const storage::JobProgress& progress) {
                   show(progress);
                   return true;
                 }));
  return Catching(absl::StatusCode::kInternal, [&] {
    return gives_model ? FindingsOf(Relabel(DecodeModel(bytes), data.tree, labels), data, pairs)
                       : FindingsOf(DecodeEstimates(bytes, data), data);
  });
}

}  // namespace cogd
