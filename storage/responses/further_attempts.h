#pragma once

#include <cstdint>
#include <vector>

#include "storage/responses/insertion.h"

namespace cogd::storage {

// Numbers an import's undated responses on from the equal attempts that others have stored. They
// then have the ids that one log of all the attempts would give them, also if the batch is retried.
std::vector<ResponseEvent> AsFurtherAttempts(Transaction& transaction, int64_t course_key,
                                             Batch batch);

}  // namespace cogd::storage
