#pragma once

#include <string>
#include <string_view>

namespace cogd::storage {

// Goes with a condition on `ctid`, for which Citus must know the shard. No row has two keys, so the
// second half only keeps Postgres from reading the whole course through an index.
inline constexpr std::string_view kInCourse =
    "(course_key = $1 OR course_key = 0 AND course_key = 1)";

// An SQL condition for the rows of `table` that meet `scope`, and whose `column` is in the array
// `values`. It looks each value up in the index. With `column = ANY (values)`, Postgres before 17
// reads all of a scope that it takes for small.
//
// The condition names rows by their place, so it misses one that another transaction updates
// meanwhile. A statement that writes must hold the lock that keeps such updates away.
std::string RowsAmong(std::string_view table, std::string_view column, std::string_view values,
                      std::string_view scope = "course_key = $1");

}  // namespace cogd::storage
