#pragma once

#include <sys/types.h>

#include <cstdint>

namespace cogd {

// The memory that a process occupies, or 0 once it has ended.
int64_t ResidentBytes(pid_t process);

}  // namespace cogd
