#include "cli/commands/offline_training.h"

#include <string>
#include <utility>

#include <absl/status/status_macros.h>

#include "model/format/model_bytes.h"
#include "model/format/trainer_bytes.h"
#include "model/parameters/relabel.h"
#include "model/recipe/recipe.h"
#include "validation/errors.h"

namespace cogd {
namespace {

absl::StatusOr<std::string> RunToEnd(const DataSet& data, const Queries& queries,
                                     const TrainerOptions& options, ShowProgress show) {
  return RunTrainer(data, queries, options, [&](const Progress& progress) {
    show(progress);
    return true;
  });
}

}  // namespace

absl::StatusOr<Model> TrainModel(const DataSet& data, const LabelsByExercise& labels,
                                 const TrainerOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, {}, options, show));
  return Catching(absl::StatusCode::kInternal,
                  [&] { return Relabel(DecodeModel(bytes), data.tree, labels, data.catalogue); });
}

absl::StatusOr<Estimates> TrainForComparison(const DataSet& data, const Queries& queries,
                                             const TrainerOptions& options, ShowProgress show) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, RunToEnd(data, queries, options, show));
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeEstimates(bytes, data); });
}

absl::StatusOr<FitResults> TrainOffline(const DataSet& data, const LabelsByExercise& labels,
                                        std::span<const Pair> pairs, const TrainerOptions& options,
                                        ShowProgress show) {
  if (options.model == kDefaultModel) {
    ABSL_ASSIGN_OR_RETURN(Model model, TrainModel(data, labels, options, show));
    return ResultsOf(std::move(model), data, pairs);
  }
  ABSL_ASSIGN_OR_RETURN(Estimates estimates,
                        TrainForComparison(data, ToQueries(data, pairs), options, show));
  return ResultsOf(std::move(estimates), data);
}

}  // namespace cogd
