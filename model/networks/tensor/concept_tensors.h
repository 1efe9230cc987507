#pragma once

#include <span>

#include <torch/types.h>

#include "model/course/concept_scores.h"
#include "model/course/labels.h"

namespace cogd {

// Returns a tensor of 0 and 1 on the CPU, as [exercises, concepts].
inline torch::Tensor ToQMatrix(std::span<const Labels> labels, int concept_count) {
  torch::Tensor matrix = torch::zeros({std::ssize(labels), concept_count});
  auto cells = matrix.accessor<float, 2>();
  for (int exercise = 0; exercise < std::ssize(labels); ++exercise) {
    for (const int leaf : labels[exercise].given) cells[exercise][leaf] = 1;
  }
  return matrix;
}

inline ConceptScores ToConceptScores(const torch::Tensor& matrix) {
  const torch::Tensor here = matrix.cpu().contiguous();
  return ConceptScores::Map(here.data_ptr<float>(), here.size(0), here.size(1));
}

}  // namespace cogd
