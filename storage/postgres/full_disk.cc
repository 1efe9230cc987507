#include "storage/postgres/full_disk.h"

#include <atomic>
#include <chrono>

#include <absl/log/log.h>
#include <absl/strings/match.h>

namespace cogd::storage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::minutes kMemory(2);  // Long enough for a scrape to see it.

std::atomic<Clock::time_point> full_until = Clock::time_point::min();

}  // namespace

bool TellsOfFullDisk(std::string_view postgres_message) {
  return absl::StrContains(postgres_message, kNoSpaceLeft);
}

void NoteFullDisk() {
  full_until = Clock::now() + kMemory;
  LOG_EVERY_N_SEC(WARNING, 30) << "the database's disk is full: " << kNoSpaceLeft;
}

bool WasDiskFullLately() { return Clock::now() < full_until.load(); }

}  // namespace cogd::storage
