#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "model/course/catalogue.h"
#include "storage/database.h"

// The records of a course's exercises.
namespace cogd::storage {

using ExerciseRecords = decltype(Catalogue::exercises);

// How much of a record to read. Serving needs no text, link or embedding.
enum class RecordDetail : uint8_t { kForServing, kWithoutEmbedding, kWhole };

ExerciseRecords ReadAllExercises(Transaction& transaction, int64_t course_key, RecordDetail detail);
// Leaves out the exercises that have no record.
absl::StatusOr<ExerciseRecords> ReadExercises(Database& database, int64_t course_key,
                                              const std::vector<std::string>& exercise_ids,
                                              RecordDetail detail);

// `edit` gets a record for each of the exercises, under the course's lock. Returns the course's
// watermark, which stays the same if nothing changes, or FAILED_PRECONDITION if the course's
// embeddings would differ in length.
absl::StatusOr<int64_t> EditExercises(Database& database, std::string_view course_id,
                                      const std::vector<std::string>& exercise_ids,
                                      absl::FunctionRef<void(ExerciseRecords&)> edit);

}  // namespace cogd::storage
