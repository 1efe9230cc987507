#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Core>

namespace cogd {

// What is added to the logit of a predicted score: the outputs of recurrent networks, and an offset
// for the succession of concepts. Either is left out if it did not help with new answers.
struct Corrector {
  // What it reads of each forecast.
  static constexpr int kInputCount = 54;
  static constexpr int kLastErrorInput = 36;
  using Inputs = Eigen::Matrix<float, kInputCount, 1>;

  struct Layer {
    Eigen::MatrixXf weights;  // Outputs by inputs.
    Eigen::VectorXf biases;

    bool operator==(const Layer&) const = default;
  };

  // For each answer it reads the inputs, the exercise's embedding, the last exercise's embedding
  // times the last error, and the output of its LSTM. An embedding is that of the exercise's main
  // concept, plus the exercise's own if it has one.
  struct Network {
    // A rectifier follows each but the last, which has one output.
    std::vector<Layer> layers;
    // Of the LSTM, in the order input, forget, cell, output. They read its output at the last
    // answer, and the layers read it at this one.
    Layer gates;
    std::vector<Eigen::VectorXf> concept_embeddings;  // By dimension of θ, or empty.

    Eigen::Index units() const { return gates.biases.size() / 4; }
    Eigen::Index embedding_size() const {
      return concept_embeddings.empty() ? 0 : concept_embeddings.front().size();
    }
    Eigen::Index input_count() const { return kInputCount + 2 * embedding_size() + units(); }
    bool operator==(const Network&) const = default;
  };

  // For an exercise on some concepts that follows one on others, as the steps of a problem do.
  struct Succession {
    uint64_t key = 0;
    float offset = 0;

    bool operator==(const Succession&) const = default;
  };

  // Inputs are clamped to the range that training saw, since networks extrapolate badly.
  Inputs lowest = Inputs::Zero();
  Inputs highest = Inputs::Zero();
  Inputs centre = Inputs::Zero();
  Inputs scale = Inputs::Ones();
  std::vector<Network> networks;
  float weight = 1;                     // Of each network's output.
  std::vector<Succession> successions;  // By key.
  double answers = 0;                   // How many the networks were first trained on.

  // A linear term on the clamped inputs, which learns between trainings and is not stored.
  struct LiveTerm {
    Inputs weights = Inputs::Zero();
    float bias = 0;

    bool operator==(const LiveTerm&) const = default;
  } live;

  bool IsFinite() const;
  bool operator==(const Corrector&) const = default;
};

}  // namespace cogd
