#include "cli/offline_training.h"

#include <string>
#include <utility>

#include <absl/status/status_macros.h>

#include "model/model_bytes.h"
#include "model/recipe.h"
#include "model/relabel.h"
#include "model/trainer_bytes.h"
#include "server/errors.h"

namespace cogd {
namespace {

absl::StatusOr<std::string> RunToEnd(const DataSet& data, std::span<const Query> queries,
                                     const TrainerOptions& options, ShowProgress show) {
  return RunTrainer(data, queries, options, [&](const storage::JobProgress& progress) {
    show(progress);
    return true;
  });
}

}  // namespace

absl::StatusOr<Model> TrainModel(const DataSet& data, const LabelsByExercise& labels,
                                 const TrainerOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, {}, options, show));
  return Catching(absl::StatusCode::kInternal,
                  [&] { return Relabel(DecodeModel(bytes), data.tree, labels); });
}

absl::StatusOr<Findings> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                      std::span<const Pair> pairs, const TrainerOptions& options,
                                      ShowProgress show) {
  if (options.model == kDefaultModel) {
    ABSL_ASSIGN_OR_RETURN(Model model, TrainModel(data, labels, options, show));
    return FindingsOf(std::move(model), data, pairs);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string bytes,
                        RunToEnd(data, ToQueries(data, pairs), options, show));
  return Catching(absl::StatusCode::kInternal,
                  [&] { return FindingsOf(DecodeEstimates(bytes, data), data); });
}

}  // namespace cogd
