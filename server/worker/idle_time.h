#pragma once

#include <sched.h>

#include <future>
#include <utility>

namespace cogd {

// Runs `work`, and any process that it starts, at idle priority, so that calls come first. The work
// gets a thread of its own, because a thread cannot get its priority back, and the caller's thread
// may hold locks in Postgres.
template <typename Work>
auto InIdleTime(Work work) {
  return std::async(std::launch::async, [work = std::move(work)] {
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_IDLE, &no_priority);
    return work();
  });
}

}  // namespace cogd
