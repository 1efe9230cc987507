#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "model/course/catalogue.h"
#include "storage/postgres/database.h"
#include "validation/records.h"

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

// About how many bytes each of those records has.
absl::StatusOr<std::vector<int64_t>> MeasureExercises(Database& database, int64_t course_key,
                                                      const std::vector<std::string>& exercise_ids,
                                                      RecordDetail detail);

// Those whose id and text together hold every one of the patterns.
absl::StatusOr<std::vector<std::string>> SearchTexts(Database& database, int64_t course_key,
                                                     const std::vector<std::string>& patterns);

// `edit` gets a record for each of the exercises, under the course's lock, and sets the fields that
// `fields` names for it. Returns the course's watermark, which stays the same if nothing changes,
// or FAILED_PRECONDITION if the course's embeddings would differ in length.
absl::StatusOr<int64_t> EditExercises(Database& database, std::string_view course_id,
                                      const std::vector<std::string>& exercise_ids,
                                      const std::vector<ExerciseFields>& fields,
                                      absl::FunctionRef<absl::Status(ExerciseRecords&)> edit,
                                      int64_t import_id);

}  // namespace cogd::storage
