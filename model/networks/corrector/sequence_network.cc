#include "model/networks/corrector/sequence_network.h"

#include <torch/utils.h>

namespace cogd {

torch::Tensor ToTensor(const Eigen::MatrixXf& matrix) {
  return torch::tensor(c10::ArrayRef(matrix.data(), matrix.size()))
      .view({matrix.cols(), matrix.rows()});
}

Eigen::MatrixXf ToMatrix(const torch::Tensor& tensor) {
  const torch::Tensor values = torch::atleast_2d(tensor.detach()).cpu().contiguous();
  return Eigen::MatrixXf::Map(values.data_ptr<float>(), values.size(1), values.size(0));
}

SequenceNetwork::SequenceNetwork(const Corrector::Network& start, const torch::Tensor& own,
                                 const SharedInputs& shared, const AnswerWindows& windows)
    : shared_(&shared) {
  const torch::Device device = windows.inputs().device();
  const auto trainable = [&](const torch::Tensor& values) {
    return values.to(device).clone(torch::MemoryFormat::Contiguous).requires_grad_();
  };
  const int64_t units = start.units();
  Eigen::MatrixXf concepts(start.embedding_size(), std::ssize(start.concept_embeddings));
  for (int i = 0; i < concepts.cols(); ++i) concepts.col(i) = start.concept_embeddings[i];
  own_ = trainable(own);
  concepts_ = trainable(ToTensor(concepts));
  const torch::Tensor gates = ToTensor(start.gates.weights).t();
  lstm_ = {trainable(gates.slice(1, 0, -units)), trainable(gates.slice(1, -units)),
           trainable(ToTensor(start.gates.biases)[0]), torch::zeros({4 * units}, device)};
  for (const Corrector::Layer& layer : start.layers) {
    weights_.push_back(trainable(ToTensor(layer.weights)));
    biases_.push_back(trainable(ToTensor(layer.biases)[0]));
  }
  states_ = torch::zeros({2, windows.count() + 1, units}, device);
}

torch::Tensor SequenceNetwork::Read(const torch::Tensor& windows,
                                    const AnswerWindows::Batch& batch) {
  const torch::Tensor inputs = batch.inputs.clamp(shared_->lowest, shared_->highest)
                                   .sub_(shared_->centre)
                                   .mul_(shared_->scale);
  const torch::Tensor embeddings =
      torch::embedding(concepts_, shared_->main_dimensions.take(batch.exercises)) +
      torch::embedding(own_, shared_->own_rows.take(batch.exercises), /*padding_idx=*/0);
  const torch::Tensor read =
      torch::cat({inputs, embeddings.slice(0, 1),
                  embeddings.slice(0, 0, -1) * inputs.narrow(2, Corrector::kLastErrorInput, 1)},
                 2);
  const auto [outputs, output, cell] =
      torch::lstm(read, states_.index_select(1, windows).split(1), lstm_, /*has_biases=*/true,
                  /*num_layers=*/1, /*dropout=*/0, /*train=*/torch::GradMode::is_enabled(),
                  /*bidirectional=*/false, /*batch_first=*/false);
  states_.index_copy_(1, batch.next, torch::cat({output.detach(), cell.detach()}));
  torch::Tensor values = torch::cat({read, outputs}, 2).flatten(0, 1);
  for (size_t layer = 0; layer < weights_.size(); ++layer) {
    values = torch::addmm(biases_[layer], layer == 0 ? values : values.relu_(), weights_[layer]);
  }
  return values.view_as(batch.scores);
}

std::vector<torch::Tensor> SequenceNetwork::Parameters() const {
  std::vector<torch::Tensor> parameters = {own_, concepts_, lstm_[0], lstm_[1], lstm_[2]};
  parameters.insert(parameters.end(), weights_.begin(), weights_.end());
  parameters.insert(parameters.end(), biases_.begin(), biases_.end());
  return parameters;
}

torch::Tensor SequenceNetwork::WeightSquares() const {
  std::vector<torch::Tensor> all = {concepts_.flatten(), lstm_[0].flatten(), lstm_[1].flatten()};
  for (const torch::Tensor& weights : weights_) all.push_back(weights.flatten());
  return torch::cat(all).square().sum();
}

Corrector::Network SequenceNetwork::Export() const {
  Corrector::Network network;
  for (size_t layer = 0; layer < weights_.size(); ++layer) {
    network.layers.push_back({ToMatrix(weights_[layer]), ToMatrix(biases_[layer])});
  }
  network.gates = {ToMatrix(torch::cat({lstm_[0], lstm_[1]}, 1).t()), ToMatrix(lstm_[2])};
  const Eigen::MatrixXf concepts = ToMatrix(concepts_);
  for (const auto& column : concepts.colwise()) network.concept_embeddings.emplace_back(column);
  return network;
}

}  // namespace cogd
