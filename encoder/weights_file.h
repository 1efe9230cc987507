#pragma once

#include <cstdint>

#include "encoder/folder_files.h"
#include "model/recipe/encoding_task.h"

namespace cogd {

struct CheckedWeights {
  EncoderWeights weights;  // Without the pooling.
  int64_t token_count;
  int64_t position_count;
};

// Reads config.json, and checks that model.safetensors has each of that BERT's tensors whole.
CheckedWeights ReadWeights(FolderFiles& files);

}  // namespace cogd
