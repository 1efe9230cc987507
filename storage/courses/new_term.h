#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/status.h>

#include "storage/courses/courses.h"

namespace cogd::storage {

// The version of the model that a course took over from another. It is never deleted, because every
// training builds on it.
inline constexpr int64_t kTakenOverVersion = 1;

// Copies the source's catalogue and active model into a course that this transaction has created.
// FAILED_PRECONDITION if that model rests on an erased student, and ABORTED if the source changes.
absl::Status StartFromCourse(Transaction& transaction, const Course& course,
                             std::string_view source_id);

}  // namespace cogd::storage
