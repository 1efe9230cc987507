#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/clock.h>

#include "cli/files/account.h"
#include "cli/files/attempt_numbers.h"
#include "cli/files/fault_list.h"
#include "cli/files/response_file.h"
#include "cli/files/sorted_spool.h"
#include "model/course/id_index.h"

namespace cogd {

struct CheckedResponse {
  int student = 0;
  NumberedResponse response;
  std::string_view event_id;  // As the file gives it, if it does.
  int64_t revision = 0;
  uint32_t attempt = 0;  // For MakeEventId.
  int64_t line = 0;
  int64_t done_line = 0;  // No later response is from this line or from one above it.
};

// The valid responses of a file that has been read to its end and has no fault as a whole. An
// import sends them, and the commands without a server train on them, so both count the same.
class CheckedResponses {
 public:
  // `files` must outlive this.
  static absl::StatusOr<CheckedResponses> Read(const CourseFiles& files, Account& account);

  // Starts a pass. Each student's responses come in the order of the attempts, without repeats.
  absl::Status Rewind();
  // Null at the end. The response is valid until the next call.
  absl::StatusOr<const CheckedResponse*> Next();
  absl::Status ForEach(absl::FunctionRef<absl::Status(const CheckedResponse&)> take);
  // Makes an event id if the response has none.
  ResponseEvent EventOf(const CheckedResponse& checked) const;

  const ResponseFile& file() const { return file_; }
  const IdIndex& students() const { return students_; }
  const IdIndex& exercises() const { return exercises_; }
  FaultList& faults() { return faults_; }
  int64_t count() const { return count_; }                // With the repeats.
  int64_t repeat_count() const { return repeat_count_; }  // Of this pass, so far.
  // After a whole pass, warns of the repeats.
  void ReportRepeats(Account& account) const;

 private:
  explicit CheckedResponses(ResponseFile file);

  absl::Status Keep(const FileResponse& read, int exercise);
  void Report(Account& account) const;

  ResponseFile file_;
  // Then only one student's attempts need to be remembered. Rows with event ids keep the file's
  // order instead, which decides between two that conflict.
  bool goes_by_student_;
  IdIndex students_;
  IdIndex exercises_;
  std::vector<int64_t> first_lines_;  // By student.
  FaultList faults_;
  SortedSpool spool_;
  int64_t count_ = 0;
  int64_t future_count_ = 0;
  double best_fraction_ = 0;
  absl::Time start_ = absl::Now();

  AttemptNumbers attempts_;
  CheckedResponse current_;
  int64_t repeat_count_ = 0;
  int64_t first_repeat_line_ = 0;
};

}  // namespace cogd
