#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/client/client.h"
#include "cli/files/checked_responses.h"

// Compares files with the responses that a course has already. The course need not exist.
namespace cogd {

// Those of the exercises that have neither a response nor a record.
absl::StatusOr<std::vector<std::string>> FindUnanswered(
    const Client& client, const std::string& course_id,
    const std::vector<std::string>& exercise_ids);

// Refuses a file that would store answers a second time, or under the ids of other questions:
// - A later export has every answer of an earlier one. If the questions are only numbered or
//   titled, a stored answer that the file lacks suggests that the ids now mean other questions.
// - Another score at the time of a stored answer is a regrade, and not another attempt.
// - An id that is read as 12 may be stored as it is written, 12.0.
absl::Status CheckAgainstStoredAnswers(const Client& client, const std::string& course_id,
                                       const CourseFiles& files, CheckedResponses& responses);

}  // namespace cogd
