#pragma once

#include <cstdint>
#include <vector>

#include "model/course/sparse_rows.h"
#include "model/parameters/model.h"

// Differential item functioning, by the methods of Mantel and Haenszel. exam.proto describes each
// of the figures.
namespace cogd {

struct ExerciseBias {
  int exercise;  // Its number in the model.
  char ets_class;
  double ets_delta;
  double standard_error;
  double score_difference;
  double chi_square;
  double p_value;
  double adjusted_p_value;
  int64_t reference_count;
  int64_t focal_count;
};

// `scores` has a row of AnswersInBank for each student. The first `reference_count` students are
// the reference group, and the others the focal one. The gravest exercise comes first.
std::vector<ExerciseBias> MeasureBias(const Model& model, const SparseRows& scores,
                                      int reference_count);

}  // namespace cogd
