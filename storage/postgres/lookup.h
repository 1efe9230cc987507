#pragma once

#include <string>
#include <string_view>

namespace cogd::storage {

// An SQL condition for the rows of `table` that meet `scope`, and whose `column` is in the array
// `values`. It looks each value up in the index. With `column = ANY (values)`, Postgres before 17
// reads all of a scope that it takes for small.
//
// The condition names rows by their place, so it misses one that another transaction updates
// meanwhile. A statement that writes must hold the lock that keeps such updates away.
std::string RowsAmong(std::string_view table, std::string_view column, std::string_view values,
                      std::string_view scope = "course_key = $1");

}  // namespace cogd::storage
