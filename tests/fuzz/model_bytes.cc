// Any bytes are either refused, or a model that can be written again and used.
#include "model/format/model_bytes.h"

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/student/predictions.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  // With a wrong checksum, no input would get past the header.
  if (size >= sizeof(uint64_t)) {
    bytes.resize(size - sizeof(uint64_t));
    const uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size());
    bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  }
  cogd::Model model;
  try {
    model = cogd::DecodeModel(bytes);
  } catch (const std::runtime_error&) {
    return 0;
  }
  const std::string again = cogd::EncodeModel(model);
  if (cogd::EncodeModel(cogd::DecodeModel(again)) != again) std::abort();
  std::vector<cogd::Response> attempts;
  for (const std::string& id : model.exercise_ids.ids()) attempts.push_back({id, 1});
  cogd::Student(model, attempts).Diagnose();
  cogd::PredictForward(model, cogd::Observe(model, attempts));
  return 0;
}
