#pragma once

#include <string>

namespace cogd {

// Both return the URL of a new database, on a real Postgres that the tests of one program share.
std::string EmptyDatabase(const std::string& options = "");
std::string MigratedDatabase();  // On a cluster, if Citus::IsChosen.

// Moves a column's times back by an interval such as "1 day", in a way that Citus accepts.
void MakeOlder(const std::string& url, const std::string& table, const std::string& column,
               const std::string& interval);

// The first field of the statement's result, or "" if there is none.
std::string RunSql(const std::string& url, const std::string& sql);

}  // namespace cogd
