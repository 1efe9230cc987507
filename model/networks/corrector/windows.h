#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <torch/types.h>

#include "model/networks/corrector/train_corrector.h"

namespace cogd {

// The examples on the device, cut into windows of one student's consecutive answers. Nothing comes
// from the host once they are there.
class AnswerWindows {
 public:
  static constexpr int64_t kLength = 32;

  // Each is [steps, windows], apart from where it says otherwise.
  struct Batch {
    torch::Tensor inputs;  // [steps, windows, inputs], as they are stored.
    torch::Tensor scores;
    torch::Tensor exercises;  // [1 + steps, windows], from the answer before the window.
    torch::Tensor is_answer;  // False past the student's last answer.
    torch::Tensor is_new;
    torch::Tensor students;  // [windows]
    torch::Tensor next;      // [windows]: the student's next window, or count() if there is none.
  };

  // `examples` must outlive this.
  AnswerWindows(const CorrectorExamples& examples, torch::Device device);

  // `windows` has their numbers.
  Batch Gather(const torch::Tensor& windows) const;
  // The chosen students' first windows, then their second ones, and so on.
  std::vector<torch::Tensor> InTurns(const std::function<bool(int student)>& is_chosen) const;

  int64_t count() const { return first_windows_.back(); }
  const torch::Tensor& inputs() const { return inputs_; }

 private:
  std::vector<int64_t> first_windows_ = {0};  // By student, and then the end.
  torch::Tensor inputs_;
  torch::Tensor scores_;
  torch::Tensor exercises_;
  torch::Tensor table_;  // [windows, columns]
};

}  // namespace cogd
