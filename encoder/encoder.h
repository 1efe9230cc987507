#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

#include "model/recipe/encoding_task.h"

namespace cogd {

// A sentence-transformers model whose folder has been checked. Only cogd-train runs it.
struct Encoder {
  uint64_t id;  // The hash of its files. Never 0.
  EncoderWeights weights;
  // With the marks around the text, and cut to the model's length. Thread-safe.
  std::function<TokenIds(std::string_view)> tokenize;
};

// Null if `folder` is empty. An error names the file and its fault.
absl::StatusOr<std::shared_ptr<const Encoder>> OpenEncoder(const std::filesystem::path& folder);

}  // namespace cogd
