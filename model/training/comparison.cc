#include "model/training/comparison.h"

#include "model/networks/baselines/train_baseline.h"
#include "model/networks/dcd/train_dcd.h"

namespace cogd {

Estimates Estimate(DataSet data, std::span<const Query> queries, const TrainingOptions& options,
                   const ProgressReport& report) {
  CheckTrainable(data, options.recipe);
  // A student and an exercise without answers stand for those that the data set lacks.
  data.AddStudent({});
  data.labels.emplace_back();

  const auto show = [&](double done) { report("training", done); };
  const Method method = options.recipe.method;
  Estimates estimates =
      method == Method::kDcdPaper || method == Method::kBetaTcvae
          ? EstimateByDcd({data.scores, data.tree, data.labels, options.recipe.dcd, options.device,
                           options.seed, show},
                          queries)
          : EstimateByBaseline(method, data, queries, options.device, options.seed, show);
  estimates.proficiency.conservativeResize(data.scores.row_count() - 1, Eigen::NoChange);
  estimates.inferred.pop_back();
  return estimates;
}

}  // namespace cogd
