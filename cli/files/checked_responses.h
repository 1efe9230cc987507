#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/files/account.h"
#include "cli/files/fault_list.h"
#include "cli/files/response_file.h"
#include "cli/files/sorted_spool.h"
#include "model/course/id_index.h"
#include "validation/answer_identity.h"

namespace cogd {

struct CheckedResponse {
  int student = 0;
  NumberedResponse response;
  std::string_view event_id;  // As the file gives it, if it does.
  std::string_view choice;
  int64_t revision = 0;
  uint32_t attempt = 0;  // For DeriveEventId.
  int64_t line = 0;
  int64_t done_line = 0;  // No later response is from this line or from one above it.
};

// The valid responses of a file that has been read to its end and has no fault as a whole. An
// import sends them, and the commands without a server train on them, so both count the same.
class CheckedResponses {
 public:
  // `files` must outlive this.
  static absl::StatusOr<CheckedResponses> Read(const CourseFiles& files, Account& account);

  // Starts a pass. Each student's responses come in the order of the attempts, without copies.
  absl::Status Rewind();
  // Null at the end. The response is valid until the next call.
  absl::StatusOr<const CheckedResponse*> Next();
  absl::Status ForEach(absl::FunctionRef<absl::Status(const CheckedResponse&)> take);
  // Derives an event id if the response has none.
  ResponseEvent EventOf(const CheckedResponse& checked) const;

  const ResponseFile& file() const { return file_; }
  const IdIndex& students() const { return students_; }
  const IdIndex& exercises() const { return exercises_; }
  FaultList& faults() { return faults_; }
  const FaultList& faults() const { return faults_; }
  int64_t count() const { return count_; }              // With the copies.
  int64_t copy_count() const { return copies_.count; }  // Of this pass, so far.
  bool all_have_event_ids() const { return all_have_event_ids_; }
  // After a whole pass, warns of the rows that equal earlier ones.
  void ReportRepeats(Account& account) const;

 private:
  struct RowTally {
    int64_t count = 0;
    int64_t first_line = 0;

    void Add(int64_t line) {
      if (count++ == 0) first_line = line;
    }
  };

  explicit CheckedResponses(ResponseFile file);

  absl::Status Keep(const FileResponse& read, int exercise);
  void Report(Account& account) const;
  // Sets the current response's attempt, or returns false if its row is a copy.
  bool NumberAttempt(uint64_t concept_hash);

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
  double best_fraction_ = 0;
  bool all_have_event_ids_ = true;
  RowTally untimed_;

  AttemptCounter attempts_;
  CheckedResponse current_;
  RowTally copies_;
  RowTally simultaneous_;  // Further attempts at the moment of an equal one.
};

}  // namespace cogd
