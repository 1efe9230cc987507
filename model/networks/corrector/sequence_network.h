#pragma once

#include <cstdint>
#include <vector>

#include <torch/types.h>

#include "model/networks/corrector/windows.h"

namespace cogd {

// What a corrector's networks share on the device.
struct SharedInputs {
  // Each is [inputs].
  torch::Tensor lowest, highest, centre, scale;
  // Each is [exercises]. Row 0 of the own embeddings stands for none.
  torch::Tensor main_dimensions, own_rows;
};

// A Corrector::Network in training. model/student/correction.cc serves the same function.
class SequenceNetwork {
 public:
  // own: [rows, embedding size]. `shared` and `windows` must outlive this.
  SequenceNetwork(const Corrector::Network& start, const torch::Tensor& own,
                  const SharedInputs& shared, const AnswerWindows& windows);

  // What it adds to each logit, as [steps, windows]. A window starts from the state in which its
  // predecessor ended when that was last read, so windows can be read in any order.
  torch::Tensor Read(const torch::Tensor& windows, const AnswerWindows::Batch& batch);

  std::vector<torch::Tensor> Parameters() const;
  // The sum of the squares of all weights, and of the exercises' own embeddings. Both are scalars.
  torch::Tensor WeightSquares() const;
  torch::Tensor OwnSquares() const { return own_.square().sum(); }

  Corrector::Network Export() const;
  const torch::Tensor& own() const { return own_; }

 private:
  const SharedInputs* shared_;
  torch::Tensor own_;
  torch::Tensor concepts_;              // [dimensions, embedding size]
  std::vector<torch::Tensor> lstm_;     // The weights of the inputs and of the output, and biases.
  std::vector<torch::Tensor> weights_;  // By layer, as [inputs, outputs].
  std::vector<torch::Tensor> biases_;
  torch::Tensor states_;  // [2, windows + 1, units]: the output and the cell that each starts from.
};

// These copy, between Eigen's [rows, columns] and a tensor of [columns, rows] on the CPU.
torch::Tensor ToTensor(const Eigen::MatrixXf& matrix);
Eigen::MatrixXf ToMatrix(const torch::Tensor& tensor);

}  // namespace cogd
