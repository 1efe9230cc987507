#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/course/data_set.h"
#include "model/course/response.h"
#include "storage/courses.h"
#include "storage/database.h"
#include "validation/response_event.h"

// Reads responses. They are written by recorder.h and corrections.h.
namespace cogd::storage {

// An id that is empty matches all.
struct ResponseFilter {
  std::string student_id;
  std::string exercise_id;
};

// A place in a list of responses. Arrival numbers would tell how much other courses write.
struct ResponsePlace {
  std::string student_id;
  int64_t rank = 0;  // Among all of the student's responses, from 1.
};

struct ListedResponse {
  StoredEvent stored;
  int64_t rank;
};

// By student, and each student's earliest first.
absl::StatusOr<std::vector<ListedResponse>> ListResponses(Database& database, int64_t course_key,
                                                          const ResponseFilter& filter,
                                                          bool with_voided,
                                                          const ResponsePlace& after, int limit);

// A course and some of its students' attempts, at one instant.
struct LiveResponses {
  Course course;
  std::vector<std::vector<Response>> by_student;  // Earliest first.
};

// One query.
absl::StatusOr<LiveResponses> ReadLiveResponses(Database& database, std::string_view course_id,
                                                const std::vector<std::string>& student_ids);

absl::StatusOr<std::vector<std::string>> ListStudents(Database& database, int64_t course_key,
                                                      std::string_view after_id, int limit);

// All of a course at one instant: exactly the writes up to `course.watermark`.
struct TrainingData {
  Course course;
  DataSet data;
};

absl::StatusOr<TrainingData> ReadTrainingData(Database& database, std::string_view course_id);

}  // namespace cogd::storage
