#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/responses/insertion.h"
#include "storage/responses/response_row.h"

// Finds what a course knows of the responses at some `places` of a batch.
namespace cogd::storage {

// Leaves out, with a few lookups in all, the responses that are almost surely new. If one of them
// is not, its event id is taken and its insertion fails.
std::vector<int> FindPossiblyStored(Transaction& transaction, int64_t course_key, Batch batch,
                                    std::span<const int> places);

// The rows that have these event ids, as an id or as an alias.
std::vector<ResponseRow> FindByEventId(Transaction& transaction, int64_t course_key,
                                       std::vector<std::string_view> event_ids);

// From the first time up to the second, in microseconds.
using Period = std::pair<int64_t, int64_t>;

// When the same answer may be stored under the other kind of id. An export may round a time down to
// the second, the minute or the day. A live answer may be later than an export of its day, so a
// date counts only for what was stored before the export came.
std::vector<Period> PeriodsOfCopies(const ResponseEvent& event);

// The rows of their students in those periods that have no alias yet. A row may come more than
// once.
std::vector<ResponseRow> FindByTime(Transaction& transaction, int64_t course_key, Batch batch,
                                    std::span<const int> places);

// The places of those that were stored and then erased.
std::vector<int> FindErased(Transaction& transaction, int64_t course_key, Batch batch,
                            std::span<const int> places);

}  // namespace cogd::storage
