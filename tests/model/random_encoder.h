#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/recipe/encoding_task.h"

namespace cogd {

struct EncoderSize {
  int width = 32;
  int layers = 2;
  int heads = 2;
  int length = 64;
};

// Its vocabulary has the marks, and then the letters and digits, alone and as further pieces.
inline constexpr int kRandomEncoderTokens = 4 + 2 * 36;

// Writes a whole sentence-transformers folder with random weights.
EncoderWeights WriteRandomEncoder(const std::filesystem::path& folder, int seed = 0,
                                  EncoderSize size = {});

// Each exercise has some tokens of its own leaf among others at random, and a leaf's text shares
// none of them. The leaves come first, and the lesson has the first `taught` exercises.
EncodingTask RandomEncodingTask(const EncoderWeights& weights, int leaves, int exercises,
                                int taught, int length);

}  // namespace cogd
