#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "storage/cluster/outage.h"
#include "storage/postgres/sql.h"

// Work in the background looks through all courses, and must go on while a node is down.
namespace cogd::storage {

// Like SelectAll, for the courses that can be reached. Each table that `sql` reads must have the
// condition `course_key {wanted}`, or Citus would ask every node.
template <typename Value, typename... Values>
absl::StatusOr<std::vector<Value>> SelectOfAllCourses(Database& database,
                                                      Value (*convert)(pqxx::row_ref),
                                                      std::string_view sql,
                                                      const Values&... values) {
  std::string wanted = "> 0";
  if (const std::shared_ptr<const Outage> outage = database.FindKnownOutage()) {
    if (outage->reachable_keys.empty()) return std::vector<Value>();
    wanted = absl::StrCat("= ANY ('{", absl::StrJoin(outage->reachable_keys, ","), "}'::bigint[])");
  }
  return SelectAll(database, convert, absl::StrReplaceAll(sql, {{"{wanted}", wanted}}), values...);
}

}  // namespace cogd::storage
