#include "model/training/comparison.h"

#include <functional>
#include <stdexcept>

#include "model/networks/baselines/train_baseline.h"
#include "model/networks/dcd/train_dcd.h"
#include "model/networks/tracing/bkt.h"
#include "model/networks/tracing/dkt.h"

namespace cogd {
namespace {

Estimates EstimateByMethod(const DataSet& data, const Queries& queries,
                           const TrainingOptions& options,
                           const std::function<void(double)>& show) {
  switch (const Method method = options.recipe.method) {
    case Method::kBkt:
      return EstimateByBkt(data, queries, show);
    case Method::kDkt:
      return EstimateByDkt(data, queries, options.device, options.seed, show);
    case Method::kDcdPaper:
    case Method::kBetaTcvae:
      return EstimateByDcd({data.scores, data.tree, data.labels, options.recipe.dcd, options.device,
                            options.seed, show},
                           queries.pairs);
    default:
      return EstimateByBaseline(method, data, queries.pairs, options.device, options.seed, show);
  }
}

}  // namespace

Estimates Estimate(DataSet data, const Queries& queries, const TrainingOptions& options,
                   const ProgressReport& report) {
  CheckTrainable(data, options.recipe);
  if (!queries.new_students.empty() && !PredictsForward(options.recipe.method)) {
    throw std::invalid_argument("this model cannot follow a student whom it was not trained on");
  }
  // A student and an exercise without answers stand for those that the data set lacks.
  data.AddStudent({});
  data.labels.emplace_back();
  data.labels.insert(data.labels.end(), queries.new_exercises.begin(), queries.new_exercises.end());

  Estimates estimates =
      EstimateByMethod(data, queries, options, [&](double done) { report("training", done); });
  estimates.proficiency.conservativeResize(data.scores.row_count() - 1, Eigen::NoChange);
  estimates.inferred.resize(data.exercises.size());
  return estimates;
}

}  // namespace cogd
