#pragma once

#include <array>
#include <span>
#include <vector>

#include <torch/types.h>

#include "model/recipe/encoding_task.h"

namespace cogd {

// A sentence encoder of BERT's kind (Devlin et al., 2019). It computes in bfloat16 where the
// processor has that.
//
// Its own weights never change. An *adapter* adds a product of two thin matrices to each linear
// layer (Hu et al., 2022), so that a course's tuning is small enough to store.
class Bert {
 public:
  using Adapter = std::vector<torch::Tensor>;  // For each linear layer: down, and then up.
  using Texts = std::span<const std::span<const int32_t>>;

  // Throws std::runtime_error if the file has changed since it was checked.
  Bert(const EncoderWeights& weights, torch::Device device);

  // One that changes nothing yet.
  Adapter NewAdapter() const;
  static std::vector<float> Flatten(const Adapter& adapter);
  // A copy with a flattened adapter, if there is one, in its weights. It is faster, and has no
  // gradients.
  Bert ForInference(std::span<const float> adapter) const;

  // [texts, width], each of length 1. Time is least if the texts have similar lengths.
  torch::Tensor Embed(Texts texts, const Adapter& adapter = {}) const;

  torch::Device device() const { return words_.device(); }
  // The multiplications for one token, apart from attention.
  int64_t CountProducts() const;

 private:
  struct Affine {
    torch::Tensor weight;
    torch::Tensor bias;
    torch::Tensor packed;  // The weight in the layout of oneDNN, for inference on a CPU.
  };
  enum Place : uint8_t { kQueryKeyValue, kAttended, kWidening, kNarrowing, kLinearsPerLayer };

  torch::Tensor Apply(size_t linear, const torch::Tensor& input, const Adapter& adapter) const;
  torch::Tensor Normalise(size_t norm, const torch::Tensor& input) const;

  int64_t heads_;
  double norm_epsilon_;
  bool pools_first_token_;
  torch::ScalarType type_;
  torch::Tensor words_;
  torch::Tensor positions_;
  std::vector<Affine> linears_;  // By layer and place.
  std::vector<Affine> norms_;    // That of the embeddings, and then two for each layer.
};

}  // namespace cogd
