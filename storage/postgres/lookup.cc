#include "storage/postgres/lookup.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

namespace cogd::storage {

std::string RowsAmong(std::string_view table, std::string_view column, std::string_view values,
                      std::string_view scope) {
  // OFFSET keeps the subquery from being turned into a join.
  return absl::StrCat(kInCourse, absl::Substitute(R"sql( AND ctid = ANY (ARRAY(
      SELECT found.ctid FROM unnest($2) wanted (value),
          LATERAL (SELECT ctid FROM $0 WHERE $3 AND $1 = wanted.value OFFSET 0) found)))sql",
                                                  table, column, values, scope));
}

}  // namespace cogd::storage
