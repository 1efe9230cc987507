#pragma once

#include <string_view>

// What this process knows of the database's disk. A Postgres that runs out of space names the cause
// once, and may then crash and refuse connections without naming it again. Thread-safe.
namespace cogd::storage {

inline constexpr std::string_view kNoSpaceLeft = "No space left on device";

bool TellsOfFullDisk(std::string_view postgres_message);

// Also writes to the log, though not every time.
void NoteFullDisk();

// Whether a full disk was noted in the last two minutes.
bool WasDiskFullLately();

}  // namespace cogd::storage
