#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cogd {

// Where a tensor of 32-bit numbers is in a file.
struct TensorPlace {
  std::vector<int64_t> shape;
  int64_t offset = 0;
};

// A BERT whose folder has been checked.
struct EncoderWeights {
  std::string path;
  uint64_t file_hash = 0;  // XXH3, since the file may be replaced after the check.
  std::map<std::string, TensorPlace> tensors;
  int layers = 0;
  int heads = 0;
  double norm_epsilon = 0;
  bool pools_first_token = false;  // Or else the mean of all.
};

using TokenIds = std::vector<int32_t>;

// Labelled exercises to tune an encoder on. Texts are given by their places in the task.
struct Lesson {
  std::vector<int> leaves;
  std::vector<int> exercises;
  std::vector<std::vector<int>> labels;  // By exercise: places in `leaves`.
};

struct EncodingTask {
  std::string device = "auto";
  int64_t seed = 0;
  EncoderWeights weights;
  std::vector<TokenIds> texts;
  std::vector<int> plain;  // The texts to embed without the adapter,
  std::vector<int> tuned;  // and with it.
  std::vector<float> adapter;
  Lesson lesson;  // If it has exercises, a new adapter is made from them.
};

struct EncodingResult {
  std::vector<float> adapter;  // The new one. Empty if there was no lesson, or it was too costly.
  std::vector<std::vector<float>> plain;
  std::vector<std::vector<float>> tuned;  // Empty without an adapter.
};

}  // namespace cogd
