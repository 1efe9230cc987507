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

// For a file whose exercises are only numbered. A later export of a quiz has every attempt of an
// earlier one, so an attempt that the file lacks suggests that the numbers are another quiz's.
absl::Status RefuseOtherQuiz(const Client& client, const std::string& course_id,
                             CheckedResponses& responses);

}  // namespace cogd
