#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/parameters/model.h"

namespace cogd {

// Throws std::runtime_error with this cause unless `holds`. DecodeModel says what was being read.
inline void Require(bool holds, std::string_view otherwise) {
  if (!holds) throw std::runtime_error(std::string(otherwise));
}

// Inputs that a first layer lacks get no weight.
void AddLayer(Corrector::Network& network, std::span<const float> weights,
              std::span<const float> biases);

// Reads format 1 or 4, whose fields follow each other without names, into today's model. Only what
// the reading itself needs is checked.
Model UpgradeModel(uint32_t version, std::string_view fields);

}  // namespace cogd
