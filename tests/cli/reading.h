#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "cli/files/course_input.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace cogd {

// What an import would send, in words.
struct Sent {
  std::vector<std::string> responses;  // As in "ann e1 1/2", with " 14:05" if it has a time.
  std::vector<std::string> labels;     // As in "e1 add".
  std::string account;                 // With the bad rows.
};

inline absl::StatusOr<Sent> ReadAll(const CourseFiles& files) {
  ABSL_ASSIGN_OR_RETURN(CourseInput input, ReadCourseInput(files, [] { return ConceptTree(); }));
  Sent sent;
  std::ostringstream account;
  if (std::optional<CheckedResponses>& responses = input.responses) {
    ABSL_RETURN_IF_ERROR(responses->ForEach([&](const CheckedResponse& each) {
      const ResponseEvent event = responses->EventOf(each);
      const auto& [exercise, score, max_score, time, then] = event.response;
      sent.responses.push_back(absl::StrCat(
          event.student_id, " ", exercise, " ", score, "/", max_score,
          time.is_given ? absl::FormatTime(" %H:%M", absl::FromUnixMicros(time.unix_micros),
                                           absl::UTCTimeZone())
                        : ""));
      return absl::OkStatus();
    }));
    responses->ReportRepeats(input.account);
    account << responses->faults().Lines(responses->file().rows());
  }
  for (const auto& [id, labels] : input.given.labels) {
    for (const int leaf : labels.given)
      sent.labels.push_back(id + " " + input.given.tree.LeafId(leaf));
  }
  input.WarnOfUnmatchedLabels(input.ExercisesWithOnlyLabels());
  input.account.Print(account);
  sent.account = account.str();
  return sent;
}

class ReadingTest : public ::testing::Test {
 protected:
  absl::StatusOr<Sent> List(const std::string& text, CourseFiles files = {}) const {
    files.responses = folder.Write("in.csv", text);
    return ReadAll(files);
  }

  absl::StatusOr<Sent> Sheet(const std::string& text, CourseFiles files = {}) const {
    files.has_wide_responses = true;
    return List(text, files);
  }

  TempFolder folder;
};

}  // namespace cogd
