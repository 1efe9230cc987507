#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "model/course/response.h"
#include "model/student/mastery.h"
#include "storage/courses/courses.h"
#include "storage/postgres/database.h"
#include "validation/response_event.h"

// Reads responses for diagnosis and training. They are written by recorder.h and corrections.h.
namespace cogd::storage {

// An id that is empty matches all.
struct ResponseFilter {
  std::string student_id;
  std::string exercise_id;
};

// What it takes to add a student's later answers to the attempts that were read.
struct ReadingEnd {
  int64_t last_arrival = -1;
  // Empty unless a carried mastery does not stand. An answer with one of these may bring it back.
  std::vector<int32_t> checksums;
};

// A course and some of its students' attempts, at one instant.
struct LiveResponses {
  Course course;
  std::vector<std::vector<Response>> by_student;  // Earliest first.
  // By student: what earlier models found and the model is to honour.
  std::vector<std::vector<MasteryRecord>> recorded;
  std::vector<ReadingEnd> ends;  // By student.
};

// Reads the course and the students' attempts in one query. Version 0 is the active model.
absl::StatusOr<LiveResponses> ReadLiveResponses(Database& database, std::string_view course_id,
                                                const std::vector<std::string>& student_ids,
                                                int64_t model_version = 0);
absl::StatusOr<LiveResponses> ReadLiveResponses(Transaction& transaction, const Course& course,
                                                const std::vector<std::string>& student_ids);

// Reads only the attempts among `arrivals`, which come from a LogStart.
absl::StatusOr<LiveResponses> ReadResponsesAmong(Database& database, std::string_view course_id,
                                                 const std::vector<std::string>& student_ids,
                                                 std::string_view arrivals);

// The student's responses that have these event ids.
absl::StatusOr<std::map<std::string, StoredEvent>> ReadByEventId(
    Database& database, int64_t course_key, std::string_view student_id,
    const std::vector<std::string>& event_ids);

absl::StatusOr<std::vector<std::string>> ListStudents(Database& database, int64_t course_key,
                                                      std::string_view after_id, int limit);

inline constexpr int kLeftOutSampleSize = 20'000;

// How many responses the course's attempt policy leaves out. For a course with more than
// kLeftOutSampleSize responses, it is an estimate from that many, so its cost is bounded.
absl::StatusOr<int64_t> CountLeftOut(Database& database, const Course& course);

}  // namespace cogd::storage
