#pragma once

#include <array>
#include <vector>

#include <Eigen/Core>

namespace cogd {

inline constexpr int kFactorCount = 8;

struct Rates {
  double shared_scale = 1;
  double own_scale = 1;
  double own_floor = 0.05;
  double style_variance = 1;
  double drift_per_answer = 1e-3;
  double drift_per_pause = 1e-3;
  double form_variance = 0.15;
  double form_decay_per_answer = 0.1;
  double form_decay_per_pause = 0.05;
  double lasting_per_answer = 0.01;
  double lasting_per_pause = 0.01;
  double fresh_variance = 0.2;
  double fresh_decay_per_answer = 0.2;
  double fresh_decay_per_pause = 0.05;
  double fresh_renewal = 0.01;
  double memory_variance = 0.3;
  double memory_decay_per_answer = 0.1;
  double memory_decay_per_pause = 0.05;
  double memory_renewal = 0.05;
  double short_pause = 60;
  double long_pause = 3600;
  double forgetting = 0.02;
  double learning = 0;
  double fresh_boost = 0;
  double memory_boost = 0;
  double memory_learning = 0;
  double general_learning = 0;
};

struct ConceptDynamics {
  Eigen::Matrix<double, kFactorCount, 1> loadings = decltype(loadings)::Zero();
  double own_variance = 0;
  double learning = 0;
  double forgetting = 0;
};

struct Corrector {
  struct Layer {
    Eigen::MatrixXf weights;
    Eigen::VectorXf biases;
  };
  Eigen::VectorXf lowest;
  Eigen::VectorXf highest;
  std::vector<Layer> layers;
};

struct Dynamics {
  Rates rates;
  double typical_pause = 0;
  std::vector<ConceptDynamics> concepts;
  Corrector corrector;
};

}  // namespace cogd
