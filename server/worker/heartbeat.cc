#include "server/worker/heartbeat.h"

#include <algorithm>
#include <utility>

namespace cogd {
namespace {

constexpr absl::Duration kProgressInterval = absl::Milliseconds(200);
// A renewal is also how the worker hears of a cancellation or an erasure.
constexpr absl::Duration kMaxRenewalInterval = absl::Seconds(1);
constexpr int kMinRenewalsPerLease = 5;

}  // namespace

Heartbeat::Heartbeat(storage::Database database, storage::Lease lease, absl::Duration lease_time)
    : thread_(&Heartbeat::Run, this, std::move(database), std::move(lease), lease_time) {}

Heartbeat::~Heartbeat() {
  stopping_.Notify();
  thread_.join();
}

void Heartbeat::Report(Progress progress) {
  const absl::MutexLock lock(mutex_);
  progress_ = std::move(progress);
}

Progress Heartbeat::Latest() {
  const absl::MutexLock lock(mutex_);
  return progress_;
}

void Heartbeat::Run(storage::Database database, const storage::Lease& lease,
                    absl::Duration lease_time) {
  database = database.With(
      [this] { return stopping_.HasBeenNotified() ? absl::CancelledError() : absl::OkStatus(); });
  const absl::Duration renewal_interval =
      std::min(lease_time / kMinRenewalsPerLease, kMaxRenewalInterval);
  Progress written;
  absl::Duration since_renewal;
  while (!is_lease_lost_ && !stopping_.WaitForNotificationWithTimeout(kProgressInterval)) {
    since_renewal += kProgressInterval;
    const Progress latest = Latest();
    if (latest == written && since_renewal < renewal_interval) continue;
    const absl::StatusOr<int64_t> erasures =
        storage::RenewLease(database, lease, lease_time, latest);
    is_lease_lost_ = absl::IsAborted(erasures.status());
    if (erasures.ok()) {
      erasure_count_ = *erasures;
      written = latest;
      since_renewal = absl::ZeroDuration();
    }
  }
}

}  // namespace cogd
