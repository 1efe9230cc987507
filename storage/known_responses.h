#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "storage/insertion.h"
#include "storage/response_row.h"

// Finds what a course knows of the responses at some `places` of a batch.
namespace cogd::storage {

// Leaves out, with a few lookups in all, the responses that are almost surely new. If one of them
// is not, its event id is taken and its insertion fails.
std::vector<int> FindDoubtful(Transaction& transaction, int64_t course_key, Batch batch,
                              std::span<const int> places);

// The rows that have these event ids, as an id or as an alias.
std::vector<ResponseRow> FindByEventId(Transaction& transaction, int64_t course_key,
                                       std::vector<std::string_view> event_ids);

// The rows that have their students and times, and no alias yet.
std::vector<ResponseRow> FindByTime(Transaction& transaction, int64_t course_key, Batch batch,
                                    std::span<const int> places);

// The places of those that were stored and then erased.
std::vector<int> FindErased(Transaction& transaction, int64_t course_key, Batch batch,
                            std::span<const int> places);

}  // namespace cogd::storage
