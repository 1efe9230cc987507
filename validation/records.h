#pragma once

#include <cstddef>
#include <span>

#include <absl/status/status.h>

#include "model/course/catalogue.h"

// The limits and checks of what a platform says about its exercises and concepts.
namespace cogd {

inline constexpr size_t kMaxTextBytes = 32'768;
inline constexpr size_t kMaxUrlBytes = 2048;
inline constexpr size_t kMaxDescriptionBytes = 4096;
inline constexpr int kMaxChoices = 100;
inline constexpr size_t kMaxEmbeddingLength = 4096;
inline constexpr int kMaxSteps = 20;

// Which fields of an exercise's record a file or an update gives. The others keep their values.
struct ExerciseFields {
  bool text = false;
  bool url = false;
  bool status = false;
  bool choices = false;
  bool difficulty = false;
  bool embedding = false;
  bool parameters = false;
};

// The same, for a concept's record.
struct ConceptFields {
  bool description = false;
  bool embedding = false;
};

// For parameters that have a step.
absl::Status CheckParameters(const IrtParameters& parameters);
absl::Status CheckRecord(const ExerciseRecord& record);
absl::Status CheckRecord(const ConceptRecord& record);

// Checks that the embeddings that it is shown all have one length.
class EmbeddingLength {
 public:
  // An empty embedding stands for none, and always passes.
  absl::Status Check(std::span<const float> embedding);

 private:
  size_t length_ = 0;
};

}  // namespace cogd
