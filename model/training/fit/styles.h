#pragma once

#include <cstdint>
#include <vector>

#include "model/course/data_set.h"
#include "model/parameters/model.h"

namespace cogd {

struct StyleOptions {
  // More iterations find weaker styles, and cost time in proportion.
  int iterations = 40;
  int warm_iterations = 3;
  // τ stays at this value for the first iterations. If it were fitted from the start, it would
  // shrink to nothing before the styles had formed.
  float start_variance = 0.15;
  int iterations_at_start_variance = 10;
  // A style whose v has a smaller mean square is dropped, which makes every prediction cheaper.
  float min_strength = 0.001;

  // Validation students are left out of the first iterations, and their answers then choose among
  // `scales`. More of them make that choice surer, and leave fewer to learn from.
  int iterations_before_validation = 30;
  int students_per_validation_student = 10;
  int max_validation_students = 2000;
  std::vector<double> scales = {0, 0.5, 0.75, 1};
  double near_loss = 3;  // In nats, for all of their answers together.
};

// Finds what the calibrated model leaves unexplained and exercises share across concepts: a format
// that suits some students, say. It factorises the errors of the model's predictions,
//
//   logit = (the model's, without this answer) + v · φ        φ ~ N(0, I),  v ~ N(0, τ I)
//
// by mean-field variational Bayes. That overstates v on a short test, so v is then scaled, down to
// nothing if need be, by how well it predicts students who were left out. `left_out_chances` are
// the model's predictions, by entry of the scores. The result does not depend on the number of
// threads. A warm fit goes on from the model's styles, with the τ and the scale of its record.
void FitStyles(Model& model, const DataSet& data, const Eigen::ArrayXf& left_out_chances,
               bool is_warm, uint64_t seed, const StyleOptions& options);

}  // namespace cogd
