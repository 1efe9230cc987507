#pragma once

#include <sstream>

#include "model/format/trainer_bytes.h"

namespace cogd {

// What the trainer reads when it is given this.
inline TrainerInput ThroughTrainerInput(const DataSet& data, const Queries& queries = {}) {
  std::stringstream bytes;
  WriteTrainerInput(bytes, data, queries);
  return ReadTrainerInput(bytes);
}

}  // namespace cogd
