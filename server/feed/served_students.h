#pragma once

#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

#include "server/cache/live_reader.h"
#include "server/cache/model_cache.h"
#include "storage/feed/handover.h"

// Lets work in the background see students exactly as replies do.
namespace cogd {

bool CanJudgeStudents(const CourseView& view);

// The reader must have read up to `course`.
storage::SeeStudent ServedStudents(const std::shared_ptr<LiveReader>& reader,
                                   const storage::Course& course);

// It also completes the live accuracy of the outgoing model.
// `database` and `models` must outlive the result.
absl::StatusOr<storage::Handover> PrepareHandover(
    storage::Database& database, ModelCache& models, std::string_view course_id,
    const storage::TrainingData* read = nullptr, const storage::Inheritance* inheritance = nullptr);

}  // namespace cogd
