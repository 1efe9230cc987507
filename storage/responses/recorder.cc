#include "storage/responses/recorder.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <absl/status/status_macros.h>

#include "storage/responses/settlement.h"

namespace cogd::storage {
namespace {

constexpr size_t kMaxWritesInACommit = 64;
constexpr std::chrono::milliseconds kCancellationCheckInterval(50);

}  // namespace

absl::StatusOr<Receipt> Recorder::Record(Database& database, std::string_view course_id,
                                         Batch batch) {
  if (batch.size() < kMinRowsToCopy && (batch.empty() || !batch.front().import_id)) {
    absl::StatusOr<Receipt> inserted = GroupCommit(database, course_id, batch);
    if (inserted.ok() && std::ranges::count(inserted->outcomes, EventOutcome::kConflicting) > 0) {
      return Settle(database, course_id, batch, *inserted);
    }
    if (!absl::IsAborted(inserted.status())) return inserted;
  }
  return Settle(database, course_id, batch,
                {std::vector(batch.size(), EventOutcome::kConflicting)});
}

absl::StatusOr<Receipt> Recorder::GroupCommit(Database& database, std::string_view course_id,
                                              Batch batch) {
  Write own{&database, batch};
  std::unique_lock lock(mutex_);
  const auto entry = queues_.try_emplace(std::string(course_id)).first;
  std::vector<Write*>& queue = entry->second;
  queue.push_back(&own);
  const auto is_called = [&] { return own.receipt || queue.front() == &own; };
  while (!own.wake.wait_for(lock, kCancellationCheckInterval, is_called)) {
    if (absl::Status cancellation = database.CheckCancellation();
        !cancellation.ok() && !own.is_taken) {
      std::erase(queue, &own);
      return cancellation;
    }
  }
  if (own.receipt) return *std::move(own.receipt);

  std::vector<Write*> writes = queue;
  writes.resize(std::min(writes.size(), kMaxWritesInACommit));
  for (Write* write : writes) write->is_taken = true;
  lock.unlock();
  const absl::StatusOr<std::vector<Receipt>> receipts = Commit(course_id, writes);
  const auto receipt_at = [&](size_t place) -> absl::StatusOr<Receipt> {
    ABSL_RETURN_IF_ERROR(receipts.status());
    return (*receipts)[place];
  };
  lock.lock();
  queue.erase(queue.begin(), queue.begin() + std::ssize(writes));
  if (queue.empty()) {
    queues_.erase(entry);
  } else {
    queue.front()->wake.notify_one();
  }
  for (size_t place = 1; place < writes.size(); ++place) {
    writes[place]->receipt = receipt_at(place);
    writes[place]->wake.notify_one();
  }
  return receipt_at(0);
}

absl::StatusOr<std::vector<Receipt>> Recorder::Commit(std::string_view course_id,
                                                      const std::vector<Write*>& writes) {
  // The commit goes on for as long as any of its writers waits.
  Database shared = writes.front()->database->With([&writes] {
    absl::Status cancellation;
    for (const Write* write : writes) {
      cancellation = write->database->CheckCancellation();
      if (cancellation.ok()) break;
    }
    return cancellation;
  });
  std::vector<Batch> batches;
  batches.reserve(writes.size());
  for (const Write* write : writes) batches.push_back(write->batch);
  return InsertBatches(shared, course_id, batches);
}

}  // namespace cogd::storage
