#pragma once

#include <cstdint>

#include "model/student/student.h"
#include "storage/feed/following.h"

namespace cogd {

// Adds to `findings` how a student's masteries at the time `now` differ from the recorded ones,
// with the events that tell of it. Without a `student`, none is left.
void FindMasteryChanges(const storage::StaleStudent& recorded, const Student* student, int64_t now,
                        storage::Findings& findings);

}  // namespace cogd
