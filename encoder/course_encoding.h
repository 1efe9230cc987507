#pragma once

#include <cstdint>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "encoder/encoder.h"
#include "launcher/trainer.h"
#include "model/course/data_set.h"
#include "model/course/encodings.h"

namespace cogd {

struct CourseEncoding {
  Encodings encodings;
  int64_t embedded_count = 0;  // How many texts had to go through the encoder.
  bool has_new_tuning = false;
};

// Whether some exercise has a text, and none has an embedding of the caller's.
bool NeedsEncoder(const Catalogue& catalogue);

// Embeds the texts of the exercises and leaves, and tunes the encoder where that pays. It repeats
// nothing that `kept` has, and leaves there just what the course now needs. The last two arguments
// are as for RunTrainer.
absl::StatusOr<CourseEncoding> EncodeCourse(const Encoder& encoder, const DataSet& data,
                                            KeptEncodings& kept, const TrainerOptions& options,
                                            absl::FunctionRef<bool(const Progress&)> keep_going);

}  // namespace cogd
