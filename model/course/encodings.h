#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace cogd {

// What a sentence encoder made of the text of one exercise or leaf.
struct Encoding {
  std::vector<float> plain;
  std::vector<float> tuned;  // Empty unless the encoder was tuned on the course's labels.
  // The tuning saw this text with its labels, so `tuned` gives them away.
  bool was_taught = false;
};

// A course's encodings, by id. It is empty if the course has not met an encoder.
struct Encodings {
  uint64_t encoder = 0;  // The hash of its files.
  std::map<std::string, Encoding, std::less<>> exercises;
  std::map<std::string, Encoding, std::less<>> leaves;
};

// An encoder's tuning on one course. Texts and labels are given by their hashes.
struct Tuning {
  std::vector<float> adapter;  // What is added to its weights. Empty if tuning would cost too much.
  std::vector<int64_t> taught_texts;  // In ascending order.
  // One for each exercise that was labelled then, taught or not, in ascending order.
  std::vector<int64_t> labels;
};

// The work of one encoder on one course that a later training need not repeat.
struct KeptEncodings {
  Tuning tuning;
  // By the hash of the text and, for a tuned one, of the adapter.
  std::unordered_map<int64_t, std::vector<float>> embeddings;
};

}  // namespace cogd
