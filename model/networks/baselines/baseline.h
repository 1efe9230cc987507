#pragma once

#include <cstdint>
#include <memory>

#include <torch/types.h>

#include "model/networks/baselines/parameters.h"

// The models that the DCD paper compares itself with. Each has a file, with its formula.
namespace cogd {

struct BaselineCourse {
  int64_t students;
  int64_t exercises;
  int64_t concepts;
  torch::Tensor q_matrix;  // [exercises, concepts]. Where a model uses it, no row is empty.
};

class Baseline {
 public:
  virtual ~Baseline() = default;

  // Both are [answers]. Returns [answers].
  virtual torch::Tensor Logits(const torch::Tensor& students,
                               const torch::Tensor& exercises) const = 0;

  // Returns values from 0 to 1 as [students, concepts], or [students, 1] if the model has no
  // concepts.
  virtual torch::Tensor Proficiency() const = 0;
};

std::unique_ptr<Baseline> MakePmf(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeIrt(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeMirt(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeDina(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeNcdm(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeKancd(const BaselineCourse& course, Parameters& parameters);
std::unique_ptr<Baseline> MakeKscd(const BaselineCourse& course, Parameters& parameters);

}  // namespace cogd
