#include "model/training/comparison.h"

#include <stdexcept>

#include "model/networks/networks.h"

namespace cogd {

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
      LoadNetworks().estimate({data, queries, options.recipe, options.device, options.seed,
                               [&](double done) { report("training", done); }});
  estimates.proficiency.conservativeResize(data.scores.row_count() - 1, Eigen::NoChange);
  estimates.inferred.resize(data.exercises.size());
  return estimates;
}

}  // namespace cogd
