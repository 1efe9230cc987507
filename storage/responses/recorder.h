#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/postgres/database.h"
#include "storage/responses/insertion.h"

namespace cogd::storage {

// Stores valid responses. A course takes one commit at a time, so the small batches that arrive
// during one share the next. Thread-safe.
class Recorder {
 public:
  // Returns once the batch is committed. Its responses all have the same import, or none.
  absl::StatusOr<Receipt> Record(Database& database, std::string_view course_id, Batch batch);

 private:
  struct Write {
    const Database* database;
    Batch batch;
    // It has joined a commit, which reads `batch` until it sets the receipt.
    bool is_taken = false;
    std::optional<absl::StatusOr<Receipt>> receipt;
    std::condition_variable wake;
  };

  absl::StatusOr<Receipt> GroupCommit(Database& database, std::string_view course_id, Batch batch);
  static absl::StatusOr<std::vector<Receipt>> Commit(std::string_view course_id,
                                                     const std::vector<Write*>& writes);

  std::mutex mutex_;
  // By course. The first write of a queue commits for those behind it.
  std::map<std::string, std::vector<Write*>, std::less<>> queues_;
};

}  // namespace cogd::storage
